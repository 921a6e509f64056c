#pragma once

#include "support/digest.hpp"

namespace orchestrate {

/// Takes the fields of a saved record in the order in which they were written. Past the end each field is empty,
/// so a record of another shape gives values that match nothing, and never an error.
class FieldReader {
public:
  explicit FieldReader(const Strings& fields) : fields_(fields) {}
  explicit FieldReader(Strings&&) = delete;

  bool at_end() const { return next_ >= fields_.size(); }
  std::string text() { return at_end() ? std::string() : fields_[next_++]; }
  /// A field that holds a whole record.
  Strings list() { return decode_record(text()).value_or(Strings()); }

private:
  const Strings& fields_;
  size_t next_ = 0;
};

} // namespace orchestrate
