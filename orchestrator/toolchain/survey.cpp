// The command that finds what a compile reads, without compiling.

#include "toolchain/survey.hpp"

#include "engine/action.hpp"

namespace orchestrate {
namespace {

bool may_read_after_preprocessing(const std::string& flag) {
  // They may stand within nvcc's -Xcompiler.
  static const Strings patterns = {
      "*profile*|*list=*|*-fplugin*|*-fpass-plugin*|*-fmodule*",
      // These carry flags that are not to be seen here, or that are meant for a later stage.
      "@*|*=@*|*-specs*|*--config*|*--options-file*|*-optf*|*-Wa[,\\]*|*-Xassembler*|*-Xclang*|*-mllvm*"};
  return !matches("-[IDU]*", flag) && matches("[-@]*", flag) && matches_any(patterns, flag);
}

} // namespace

Strings survey_command(Strings argv, const std::string& source) {
  if (std::ranges::any_of(argv, may_read_after_preprocessing)) {
    return {};
  }
  append(argv, {"-w", "-M", "-MF", Command::depfile, source});
  return argv;
}

} // namespace orchestrate
