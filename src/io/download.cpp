#include "graphveil/io/download.hpp"

#include <curl/curl.h>
#include <unistd.h>

#include <memory>
#include <thread>

#include "graphveil/core/stop.hpp"
#include "graphveil/core/text.hpp"

namespace graphveil::io {
namespace {

constexpr curl_off_t most_bytes = curl_off_t{1} << 30;
constexpr int tries = 3;

struct Progress {
  Stopwatch watch;
  bool terminal = isatty(STDERR_FILENO) != 0;
  bool drawn = false;
};

size_t receive(const char* bytes, size_t /*one*/, size_t count, void* body) {
  static_cast<std::string*>(body)->append(bytes, count);
  return count;
}

int report(void* state, curl_off_t total, curl_off_t done, curl_off_t /*to_send*/, curl_off_t /*sent*/) {
  Progress& progress = *static_cast<Progress*>(state);
  if (progress.watch.seconds() < (progress.terminal ? 0.2 : 5)) return 0;
  progress.watch = {};
  const std::string line = formatted("{:.1f} MB{}", 1e-6 * static_cast<double>(done),
                                     total > 0 ? formatted(", {}%", 100 * done / total) : "");
  if (progress.terminal) std::fputs(formatted("\r{}\x1b[K", line).c_str(), stderr);
  if (!progress.terminal) note(line);
  progress.drawn = progress.terminal;
  return 0;
}

}  // namespace

std::string download(const std::string& address) {
  const std::unique_ptr<CURL, void (*)(CURL*)> owner(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = owner.get();
  std::string body;
  Progress progress;
  curl_easy_setopt(curl, CURLOPT_URL, address.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "graphveil");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 10L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 100L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, 30L);
  curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, most_bytes);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &body);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, report);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &progress);
  for (int attempt = 1;; ++attempt) {
    body.clear();
    const CURLcode code = curl_easy_perform(curl);
    if (std::exchange(progress.drawn, false)) std::fputs("\r\x1b[K", stderr);
    if (code == CURLE_OK) return body;
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    const bool refused = code == CURLE_HTTP_RETURNED_ERROR;
    const std::string cause = refused ? formatted("HTTP status {}", status) : curl_easy_strerror(code);
    if (attempt == tries || (refused && status < 500 && status != 429) || code == CURLE_FILESIZE_EXCEEDED)
      throw std::runtime_error(cause);
    note(formatted("{}; trying again", cause));
    std::this_thread::sleep_for(std::chrono::milliseconds(500 * attempt * attempt));
  }
}

}  // namespace graphveil::io
