// Spells out the reads that the store keeps with each result.

#include "engine/key_listing.hpp"

#include "engine/execution.hpp"

namespace orchestrate {
namespace {

Strings places_of(const Graph& graph, const Command& command, const Lookup& lookup) {
  if (lookup.place == Lookup::Place::spelled) {
    return {graph.shown_path(lookup.path)};
  }
  Strings places;
  for (const fs::path folder : command.search_path) {
    places.push_back(folder / lookup.path);
  }
  return places;
}

KeyListing list_key(const Graph& graph, const Action& action, const Reads& reads) {
  KeyListing listing = {.action = action.label};
  for (const OutputPath& output : action.outputs) {
    listing.outputs.push_back(output.text);
  }
  for (const Ingredient& ingredient : action.ingredients) {
    if (ingredient.kind == Ingredient::Kind::program) {
      listing.files.push_back(ingredient.program_path);
    }
  }
  for (const Input& input : action.inputs) {
    listing.files.push_back(graph.shown_path(input.text()));
  }
  for (const auto& file : reads.files) {
    listing.files.push_back(graph.shown_path(file));
  }
  for (const Lookup& lookup : reads.lookups) {
    const Strings places = places_of(graph, *action.command(), lookup);
    switch (lookup.kind) {
    case Lookup::Kind::content: append(listing.files, places); break;
    case Lookup::Kind::presence:
    case Lookup::Kind::target: append(listing.paths, places); break;
    case Lookup::Kind::listing: append(listing.listed_folders, places); break;
    }
  }
  const SearchScope scope(action, reads);
  for (const auto& folder : scope.folders) {
    listing.searched_folders.push_back(graph.shown_path(folder));
  }
  listing.searched_names = {scope.names.begin(), scope.names.end()};
  return listing;
}

} // namespace

std::vector<KeyListing> list_keys(const Graph& graph, const Execution& execution) {
  std::vector<KeyListing> listings;
  for (size_t i = 0; i < graph.actions().size(); ++i) {
    if (graph.actions()[i].command() && execution.reports[i].has_outputs()) {
      listings.push_back(list_key(graph, graph.actions()[i], execution.reports[i].reads));
    }
  }
  return listings;
}

} // namespace orchestrate
