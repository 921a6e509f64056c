// Precompiles the header of pybind11 or of a framework.

#include "rules/precompiled.hpp"

#include "rules/source_includes.hpp"

namespace orchestrate::rules {
namespace {

/// A large header takes about one and a half compiles to precompile, and then saves a little over half of each.
constexpr int compiles_that_repay = 3;

} // namespace

void PrecompiledHeaders::apply(const Target& target, const UsedFrameworks& frameworks, const std::string& source,
                               Compile& compile) {
  // Launchers cannot cache a compile that uses a precompiled header.
  if (!target.settings->precompile || !context_.graph().launcher.empty()) {
    return;
  }
  const Strings leading = find_includes(context_.observer, context_.manifest, target, source).leading_headers;
  for (const InstalledFramework* framework : frameworks.all()) {
    for (const auto& header : framework->description.precompile) {
      if (contains(leading, header)) {
        if (is_repaid(target, header)) {
          use(header, framework->description.precompiled_mib, compile);
        }
        return;
      }
    }
  }
  if (contains(leading, pybind11_header)) {
    use(pybind11_header, 0, compile);
  }
}

/// A build for this machine is one of many, as its sources are edited. A wheel may be built just once.
bool PrecompiledHeaders::is_repaid(const Target& target, const std::string& header) const {
  const auto could_use = [&](const std::string& source) {
    return source_kind(source) == SourceKind::cxx &&
           contains(find_includes(context_.observer, context_.manifest, target, source).leading_headers, header);
  };
  int users = 0;
  for (auto source = target.sources.begin(); source != target.sources.end() && users < compiles_that_repay; ++source) {
    users += could_use(*source) ? 1 : 0;
  }
  return context_.destination == Destination::this_machine || users >= compiles_that_repay;
}

void PrecompiledHeaders::use(const std::string& header, uint64_t mib, Compile& compile) {
  const Dialect dialect = host_dialect(context_);
  const std::string stem = header == pybind11_header ? "pybind11" : flat_name(fs::path(header).replace_extension());
  const std::string name = stem + "-" + digest_of_fields(dialect.flags(compile.settings)).substr(0, 8);
  const std::string path = fmt::format("generated/precompiled/{}.h", name);
  const OutputPath precompiled = {dialect.precompiled_file(path)};
  const bool is_new = !context_.graph().producer_of(precompiled.text);
  // With more than half of the store, they would push each other and the objects out, and be made again and again.
  if (is_new && mib > 0 && (used_mib_ + mib) * 2 > context_.toolchain.store_limit() >> 20U) {
    return;
  }
  const LiteralPath literal = context_.publish_text(path, fmt::format("#include <{}>\n", header));
  if (is_new) {
    used_mib_ += mib;
    const Demand demand = {.time = mib > 0 ? 600 : 30, .memory_per_thread_mib = static_cast<unsigned>(3 * mib)};
    add_compile(context_, {.subject = name, .source = literal, .object = precompiled, .demand = demand},
                dialect.precompile(compile.settings, path), dialect.compiler().identity);
  }
  compile.headers.insert(compile.headers.end(), {literal, precompiled});
  compile.settings.first_header = path;
}

} // namespace orchestrate::rules
