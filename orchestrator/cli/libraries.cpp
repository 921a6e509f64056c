// The commands coverage and stub.

#include "build/coverage.hpp"
#include "build/stand_ins.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "support/log.hpp"

namespace orchestrate::cli {
namespace {

const char* status_word(CoveredDeclaration::Status status) {
  switch (status) {
  case CoveredDeclaration::Status::pythonic: return "pythonic";
  case CoveredDeclaration::Status::raw: return "raw";
  case CoveredDeclaration::Status::skipped: return "skipped";
  }
  return "";
}

json json_of(const Coverage& coverage) {
  json declarations = json::array();
  for (const auto& declaration : coverage.declarations) {
    declarations.push_back({{"kind", declaration.kind},
                            {"c_name", declaration.c_name},
                            {"name", declaration.python_name ? json(*declaration.python_name) : json()},
                            {"status", status_word(declaration.status)},
                            {"guess", declaration.is_guess},
                            {"unexported", declaration.is_unexported},
                            {"reason", declaration.reason}});
  }
  const Coverage::FunctionCounts& counts = coverage.functions;
  return {{"library", coverage.library},
          {"cuda", coverage.major},
          {"functions", {{"pythonic", counts.pythonic}, {"raw", counts.raw}, {"skipped", counts.skipped}}},
          {"summary",
           {{"checked", counts.checked},
            {"guessed", counts.guessed},
            {"unexported", counts.unexported},
            {"left_out", coverage.left_out}}},
          {"file", coverage.file ? json(coverage.file->string()) : json()},
          {"declarations", declarations},
          {"unused_rules", coverage.unused_rules},
          {"api", coverage.description}};
}

/// A guess is never called Pythonic.
const char* verdict_word(const CoveredDeclaration& declaration) {
  if (declaration.is_unexported) {
    return "unexported";
  }
  return declaration.is_guess ? "guessed" : status_word(declaration.status);
}

void print_summary(const Coverage& coverage) {
  const Coverage::FunctionCounts& counts = coverage.functions;
  const int guessed_whole = counts.pythonic - counts.checked;
  fmt::print("{} for CUDA {}: {} {} Pythonic, {} raw, {} skipped{}\n", coverage.library, coverage.major, counts.checked,
             counts.checked == 1 ? "function is" : "functions are", counts.raw - (counts.guessed - guessed_whole),
             counts.skipped, counts.guessed > 0 ? fmt::format(", and {} rest on guesses", counts.guessed) : "");
  Strings left_out;
  for (const auto& [kind, count] : coverage.left_out) {
    left_out.push_back(fmt::format("{} {}{}", count, kind, count == 1 ? "" : "s"));
  }
  if (!left_out.empty()) {
    fmt::print("left out: {}\n", join(left_out, ", "));
  }
  if (coverage.file) {
    fmt::print("{} lacks {} of the functions\n", coverage.file->string(), counts.unexported);
  }
}

void print_coverage(const Coverage& coverage, const CoverageOptions& options) {
  print_summary(coverage);
  std::vector<Strings> rows;
  for (const auto& declaration : coverage.declarations) {
    if (options.list_all || declaration.needs_attention) {
      // The empty column indents the table.
      rows.push_back({"", verdict_word(declaration), declaration.kind, declaration.c_name, declaration.reason});
    }
  }
  print_table(rows);
}

json json_of(const StandIn& stand_in) {
  return {{"library", stand_in.library},
          {"cuda", stand_in.major},
          {"platform", stand_in.platform.name()},
          {"path", stand_in.path},
          {"variable", stand_in.variable}};
}

} // namespace

int coverage(const CommonOptions& common, const CoverageOptions& options) {
  const std::vector<Coverage> libraries = measure_coverage(common.project_on_one_platform(), options.libraries);
  for (const auto& library : libraries) {
    for (const std::string warning : library.description["warnings"]) {
      log::warning(library.library + ": " + warning);
    }
  }
  if (common.json) {
    json listed = json::array();
    for (const auto& library : libraries) {
      listed.push_back(json_of(library));
    }
    print_json({{"libraries", listed}});
  } else {
    for (const auto& library : libraries) {
      print_coverage(library, options);
    }
  }
  return 0;
}

int stand_ins(const CommonOptions& common, const StandInOptions& options) {
  const std::vector<BuildOptions> platforms = common.project_on_each_platform();
  std::vector<StandIn> written;
  for (const BuildOptions& project : platforms) {
    const bool needs_own_folder = platforms.size() > 1 && !options.folder.empty();
    const fs::path folder =
        needs_own_folder ? fs::path(options.folder) / project.platform.name() : fs::path(options.folder);
    std::ranges::move(write_stand_ins(project, options.libraries, folder), std::back_inserter(written));
  }
  if (common.json) {
    json listed = json::array();
    for (const auto& stand_in : written) {
      listed.push_back(json_of(stand_in));
    }
    print_json({{"stand_ins", listed}});
  } else {
    for (const auto& stand_in : written) {
      fmt::print("{}={}\n", stand_in.variable, display_command({stand_in.path}));
    }
  }
  return 0;
}

} // namespace orchestrate::cli
