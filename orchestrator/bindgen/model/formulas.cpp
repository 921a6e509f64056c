// A recursive-descent parser for C's integer expressions.

#include "bindgen/model/formulas.hpp"

#include "bindgen/model/elements.hpp"

#include <fmt/core.h>

#include <cctype>

namespace orchestrate::model {
namespace {

using tables::Operation;
using Steps = std::vector<tables::Step>;

/// This also bounds the depth of the parser's recursion, and of the runtime's.
constexpr size_t most_formula_tokens = 1000;

struct BadFormula : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct BinaryOperator {
  std::string_view token;
  int precedence;
  Operation operation;
};

constexpr BinaryOperator binary_operators[] = {
    {"||", 1, Operation::logical_or},
    {"&&", 2, Operation::logical_and},
    {"|", 3, Operation::bit_or},
    {"^", 4, Operation::bit_xor},
    {"&", 5, Operation::bit_and},
    {"==", 6, Operation::equal},
    {"!=", 6, Operation::unequal},
    {"<", 7, Operation::less},
    {">", 7, Operation::greater},
    {"<=", 7, Operation::less_or_equal},
    {">=", 7, Operation::greater_or_equal},
    {"<<", 8, Operation::shift_left},
    {">>", 8, Operation::shift_right},
    {"+", 9, Operation::add},
    {"-", 9, Operation::subtract},
    {"*", 10, Operation::multiply},
    {"/", 10, Operation::divide},
    {"%", 10, Operation::remainder},
};

struct FormulaFunction {
  std::string_view name;
  size_t operand_count;
  Operation operation;
};

constexpr FormulaFunction formula_functions[] = {
    {"abs", 1, Operation::absolute},  {"min", 2, Operation::minimum},   {"max", 2, Operation::maximum},
    {"vector", 2, Operation::vector}, {"matrix", 3, Operation::matrix}, {"batch", 3, Operation::batch},
};

/// For the types that have one size on every platform.
std::optional<int64_t> size_of_builtin(const std::string& type) {
  constexpr std::pair<const char*, int64_t> sizes[] = {
      {"bool|char|signed char|unsigned char|int8_t|uint8_t", 1},
      {"short|unsigned short|int16_t|uint16_t", 2},
      {"int|unsigned|unsigned int|float|int32_t|uint32_t", 4},
      {"long long|unsigned long long|double|size_t|int64_t|uint64_t|*[*]", 8},
  };
  for (const auto& [names, size] : sizes) {
    if (matches(names, type)) {
      return size;
    }
  }
  return std::nullopt;
}

bool is_word_character(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

size_t token_length(std::string_view text) {
  if (is_word_character(text[0])) {
    return std::ranges::find_if_not(text, is_word_character) - text.begin();
  }
  if (text.size() >= 3 && text[0] == '\'' && text[2] == '\'') {
    return 3;
  }
  const std::string_view pair = text.substr(0, 2);
  const bool is_pair = std::ranges::find(binary_operators, pair, &BinaryOperator::token) != std::end(binary_operators);
  return is_pair ? pair.size() : 1;
}

Strings tokenize_formula(const std::string& text) {
  Strings tokens;
  for (size_t at = 0; at < text.size();) {
    const size_t length = token_length(std::string_view(text).substr(at));
    if (std::isspace(static_cast<unsigned char>(text[at])) == 0) {
      tokens.push_back(text.substr(at, length));
    }
    at += length;
  }
  if (tokens.size() > most_formula_tokens) {
    throw BadFormula(fmt::format("it is past the limit of {} words and signs", most_formula_tokens));
  }
  return tokens;
}

Steps number_step(int64_t value) {
  if (value < INT32_MIN || value > INT32_MAX) {
    throw BadFormula(fmt::format("{} does not fit 32 bits; write it as a product or a shift", value));
  }
  return {{.operation = Operation::number, .size = 1, .value = static_cast<int32_t>(value)}};
}

Steps combined(Operation operation, const std::vector<Steps>& operands) {
  Steps steps = {{.operation = operation}};
  for (const Steps& operand : operands) {
    steps.insert(steps.end(), operand.begin(), operand.end());
  }
  steps[0].size = static_cast<uint16_t>(steps.size());
  return steps;
}

/// Turns `1 + (n - 1) * abs(inc)`, as BLAS manuals write it, into `vector(n, inc)`, which says which items count.
Steps with_vector_recognised(Steps steps) {
  using enum Operation;
  constexpr Operation spelled_out[] = {add, number, multiply, subtract, parameter, number, absolute, parameter};
  if (std::ranges::equal(steps, spelled_out, {}, &tables::Step::operation) && steps[1].value == 1 &&
      steps[5].value == 1) {
    return combined(vector, {{steps[4]}, {steps[7]}});
  }
  return steps;
}

class FormulaParser {
public:
  FormulaParser(const std::string& text, std::span<const Parameter> parameters, const Types& types)
      : tokens_(tokenize_formula(text)), parameters_(parameters), types_(types) {}

  Steps parse() {
    Steps steps = conditional();
    if (next_ < tokens_.size()) {
      throw BadFormula(fmt::format("'{}' is out of place", tokens_[next_]));
    }
    return with_vector_recognised(std::move(steps));
  }

private:
  std::string_view peek() const { return next_ < tokens_.size() ? std::string_view(tokens_[next_]) : ""; }

  bool accept(std::string_view token) {
    const bool is_next = peek() == token;
    next_ += is_next ? 1 : 0;
    return is_next;
  }

  void expect(std::string_view token) {
    if (!accept(token)) {
      throw BadFormula(fmt::format("a '{}' is missing", token));
    }
  }

  const std::string& take() {
    if (next_ == tokens_.size()) {
      throw BadFormula("it ends too soon");
    }
    return tokens_[next_++];
  }

  Steps conditional() {
    Steps condition = binary(1);
    if (!accept("?")) {
      return condition;
    }
    Steps if_true = conditional();
    expect(":");
    return combined(Operation::choose, {std::move(condition), std::move(if_true), conditional()});
  }

  Steps binary(int least_precedence) {
    Steps left = unary();
    for (;;) {
      const auto* const found = std::ranges::find(binary_operators, peek(), &BinaryOperator::token);
      if (found == std::end(binary_operators) || found->precedence < least_precedence) {
        return left;
      }
      ++next_;
      left = combined(found->operation, {std::move(left), binary(found->precedence + 1)});
    }
  }

  Steps unary() {
    const std::string& token = take();
    if (token == "-") {
      return combined(Operation::negate, {unary()});
    }
    if (token == "~") {
      return combined(Operation::complement, {unary()});
    }
    if (token == "!") {
      return combined(Operation::logical_not, {unary()});
    }
    if (token == "*") {
      return pointed_to(take());
    }
    if (token == "(") {
      return cast_or_parenthesised();
    }
    if (token == "sizeof") {
      return size_of_type();
    }
    return accept("(") ? called(token) : named(token);
  }

  /// The tokens from the next one up to a closing parenthesis.
  Strings before_parenthesis() const {
    const auto first = tokens_.begin() + static_cast<ptrdiff_t>(next_);
    return {first, std::find(first, tokens_.end(), ")")};
  }

  Steps cast_or_parenthesised() {
    // The arithmetic has 64 bits already, so these casts change nothing.
    const Strings words = before_parenthesis();
    if (matches("size_t|int64_t|uint64_t|long long|unsigned long long", join(words, " "))) {
      next_ += words.size();
      expect(")");
      return unary();
    }
    Steps inner = conditional();
    expect(")");
    return inner;
  }

  Steps size_of_type() {
    expect("(");
    const Strings words = before_parenthesis();
    const auto size = size_of_builtin(join(words, " "));
    if (!size) {
      throw BadFormula(fmt::format("the size of '{}' is not known here; write the number", join(words, " ")));
    }
    next_ += words.size();
    expect(")");
    return number_step(*size);
  }

  Steps called(const std::string& name) {
    const auto* const function = std::ranges::find(formula_functions, name, &FormulaFunction::name);
    if (function == std::end(formula_functions)) {
      throw BadFormula(fmt::format("'{}' is none of abs, min, max, vector, matrix and batch", name));
    }
    std::vector<Steps> operands = {conditional()};
    while (accept(",")) {
      operands.push_back(conditional());
    }
    expect(")");
    if (operands.size() != function->operand_count) {
      throw BadFormula(fmt::format("{} takes {} operands, not {}", name, function->operand_count, operands.size()));
    }
    return combined(function->operation, operands);
  }

  const Parameter* find_parameter(const std::string& name) const {
    const auto found = std::ranges::find(parameters_, name, &Parameter::name);
    return found == parameters_.end() ? nullptr : &*found;
  }

  Steps parameter_step(const Parameter& parameter) const {
    const auto position = static_cast<int32_t>(&parameter - parameters_.data());
    return {{.operation = Operation::parameter, .size = 1, .value = position}};
  }

  Steps pointed_to(const std::string& name) const {
    const Parameter* const parameter = find_parameter(name);
    if (!parameter || !parameter->type->points_to_integer() || scalar_of(*parameter->type) == Scalar::string) {
      throw BadFormula(fmt::format("'{}' is no parameter that points to an integer", name));
    }
    return parameter_step(*parameter);
  }

  Steps named(const std::string& token) const {
    if (const Parameter* const parameter = find_parameter(token)) {
      const c::Type& type = *parameter->type;
      if ((!type.is_integer() && !type.is_enum() && type.kind != c::Type::Kind::boolean) || types_.is_address(type)) {
        throw BadFormula(fmt::format("the parameter '{}' is no integer", token));
      }
      return parameter_step(*parameter);
    }
    if (token.size() == 3 && token[0] == '\'') {
      return number_step(token[1]);
    }
    if (std::isdigit(static_cast<unsigned char>(token[0])) != 0) {
      return literal(token);
    }
    if (const auto value = types_.integer_named(token)) {
      return number_step(*value);
    }
    if (const auto value = cuda_data_type_named(token)) {
      return number_step(*value);
    }
    throw BadFormula(fmt::format("'{}' is no parameter, enumerator or integer macro", token));
  }

  static Steps literal(const std::string& token) {
    char* suffix = nullptr;
    const int64_t value = std::strtoll(token.c_str(), &suffix, 0);
    if (std::string_view(suffix).find_first_not_of("uUlL") != std::string_view::npos) {
      throw BadFormula(fmt::format("'{}' is no integer", token));
    }
    return number_step(value);
  }

  Strings tokens_;
  size_t next_ = 0;
  std::span<const Parameter> parameters_;
  const Types& types_;
};

} // namespace

ParsedFormula parse_formula(const std::string& text, std::span<const Parameter> parameters, const Types& types) {
  try {
    return {.formula = {.text = text, .steps = FormulaParser(text, parameters, types).parse()}};
  } catch (const BadFormula& error) {
    return {.problem = fmt::format("in '{}', {}", text, error.what())};
  }
}

std::optional<size_t> count_of_vector(const Formula& formula) {
  const Steps& steps = formula.steps;
  if (steps.empty() || steps[0].operation != Operation::vector || steps[1].operation != Operation::parameter) {
    return std::nullopt;
  }
  const int32_t count = steps[1].value;
  const auto is_count = [&](const tables::Step& step) {
    return step.operation == Operation::parameter && step.value == count;
  };
  if (std::ranges::count_if(steps, is_count) > 1) {
    return std::nullopt;
  }
  return count;
}

} // namespace orchestrate::model
