// The profile as a JSON file. docs/profile.md describes the format.
#pragma once

#include "report/Profile.h"

namespace gpuinst {

/// Raised only by a change that an older reader would misread. New keys do not raise it.
inline constexpr unsigned profileFormatVersion = 1;

/// Writes the file atomically. Throws a std::runtime_error that names the cause.
void saveProfile(const Profile &profile, const std::string &path);

/// Throws a std::runtime_error that says in one line why the file is not a readable profile.
Profile loadProfile(const std::string &path);

/// From the JSON that the plugin writes, which has the keys that a profile has.
Pattern parsePattern(std::string text);

} // namespace gpuinst
