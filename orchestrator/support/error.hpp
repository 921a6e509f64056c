#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

/// The exceptions that end a command. main.cpp turns each into a message and an exit status.
namespace orchestrate {

/// The work failed: exit status 1. The message names the cause and, where there is one, the remedy.
class Error : public std::runtime_error {
public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The command line or the manifest is wrong: exit status 2.
class UsageError : public Error {
public:
  using Error::Error;
};

/// A signal asked the program to stop. Thrown so that scratch folders are removed on the way out.
class Interrupted : public std::exception {};

} // namespace orchestrate
