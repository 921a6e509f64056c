// The lines by which the scanner and every generated file include a library's headers.

#include "bindgen/emit/generate.hpp"
#include "manifest/recipe.hpp"

#include <fmt/core.h>

namespace orchestrate::emit {

std::string includes(const Recipe& recipe) {
  // C's own keywords, for headers that were never meant for C++.
  std::string lines = "#include <stdbool.h>\n#include <stddef.h>\n"
                      "#if defined(__cplusplus) && !defined(restrict)\n#define restrict __restrict\n#endif\n"
                      "#if defined(__cplusplus) && !defined(_Bool)\n#define _Bool bool\n#endif\n";
  for (const auto& define : recipe.defines) {
    const size_t equals = define.find('=');
    lines += fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", define.substr(0, equals),
                         equals == std::string::npos ? "1" : define.substr(equals + 1));
  }
  for (const auto* headers : {&recipe.include_first, &recipe.headers}) {
    for (const auto& header : *headers) {
      lines += fmt::format("#include \"{}\"\n", header);
    }
  }
  return lines;
}

} // namespace orchestrate::emit
