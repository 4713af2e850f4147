#pragma once

#include <map>
#include <string>
#include <vector>

#include "graphveil/core/error.hpp"

namespace graphveil {

/// The known things of one kind, by name. `Entry::kind` names that kind in messages.
template <class Entry>
class Registry {
 public:
  /// For the initialiser of a constant at namespace scope, in the file that defines the entry.
  static bool add(const std::string& name, Entry entry) {
    if (!entries().emplace(name, std::move(entry)).second) throw std::logic_error(name + " is registered twice");
    return true;
  }

  static const Entry& get(std::string_view name) {
    const auto entry = entries().find(name);
    if (entry == entries().end()) throw InputError(unknown_word(Entry::kind, name, names()));
    return entry->second;
  }

  static bool has(std::string_view name) { return entries().contains(name); }

  static std::vector<std::string> names() {
    std::vector<std::string> result;
    for (const auto& entry : entries()) result.push_back(entry.first);
    return result;
  }

 private:
  static auto& entries() {
    static std::map<std::string, Entry, std::less<>> all;
    return all;
  }
};

}  // namespace graphveil
