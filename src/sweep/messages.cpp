#include "sweep/messages.hpp"

#include <limits>

#include "graphveil/parallel/session.hpp"

namespace graphveil::sweep {

void send(int rank, Tag tag, const std::string& bytes) {
  if (bytes.size() > std::numeric_limits<int>::max())
    throw std::runtime_error("a task's data passes MPI's limit of 2 GB");
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(bytes.data(), static_cast<int>(bytes.size()), MPI_BYTE, rank, static_cast<int>(tag), MPI_COMM_WORLD,
            &request);
  parallel::wait_for(request);
}

std::optional<Message> receive(int rank, Tag tag) {
  int found = 0;
  MPI_Message handle = MPI_MESSAGE_NULL;
  MPI_Status status;
  // A probe looks first and then fetches what has arrived, so the second sees what the first fetched.
  for (int look = 0; look < 2 && found == 0; ++look) {
    MPI_Improbe(rank, static_cast<int>(tag), MPI_COMM_WORLD, &found, &handle, &status);
  }
  if (found == 0) return std::nullopt;
  int size = 0;
  MPI_Get_count(&status, MPI_BYTE, &size);
  Message message{status.MPI_SOURCE, std::string(size, '\0')};
  MPI_Mrecv(message.bytes.data(), size, MPI_BYTE, &handle, MPI_STATUS_IGNORE);
  return message;
}

}  // namespace graphveil::sweep
