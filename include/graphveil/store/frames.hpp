#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

/// A frame is a mark, a length, a checksum and a payload, so that a reader knows a torn or damaged record.
namespace graphveil::store {

std::string framed(std::string_view payload);

/// The payload of the frame that `bytes` start with, if it is whole.
std::optional<std::string_view> unframed(std::string_view bytes);

/// Visits every whole frame, also those after a damaged one.
void for_each_frame(std::string_view bytes, const std::function<void(std::string_view)>& visit);

}  // namespace graphveil::store
