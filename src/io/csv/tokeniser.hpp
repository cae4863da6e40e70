#pragma once

#include <cstddef>
#include <cstdint>
#include <istream>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct csv_parser;  // NOLINT(readability-identifier-naming): libcsv's name

namespace panelboot {

// Valid until the tokeniser gives its next row.
struct CsvRow {
  const char* text = nullptr;
  std::span<const std::uint32_t> starts;  // of each cell, and of what follows the last
  std::size_t line = 0;                   // on which the row starts, from 1
  bool spans_lines = false;
  bool unclosed = false;  // the text ended within quotes

  std::size_t size() const { return starts.size() - 1; }
  // Empty past the row's end.
  std::string_view operator[](std::size_t cell) const {
    if (cell >= size()) return {};
    return {text + starts[cell], starts[cell + 1] - starts[cell] - 1};
  }
};

// Pulls rows, blank ones too, out of libcsv a block at a time: first from `head`, then from `rest`.
class Tokeniser {
 public:
  Tokeniser(std::string source, char delimiter, std::string_view head, std::istream* rest);
  Tokeniser(const Tokeniser&) = delete;
  Tokeniser& operator=(const Tokeniser&) = delete;
  ~Tokeniser();

  // False at the end. Throws InputError for text that is not UTF-8, or a row past the limits.
  bool next(CsvRow& row);

 private:
  struct RowEnd {
    std::size_t cell = 0;  // the first of the next row
    std::size_t first_line = 0;
    bool spans_lines = false;
  };

  void refill();
  void add_cell(std::string_view cell);
  void end_row(int terminator);
  void check_size(std::size_t line, std::size_t cells, std::size_t bytes) const;

  std::string source_;
  std::unique_ptr<csv_parser> parser_;
  std::string_view head_;
  std::istream* rest_;
  std::vector<char> block_;

  std::vector<char> text_;  // the cells of this block's rows, each followed by one space
  std::vector<std::uint32_t> starts_{0};
  std::vector<RowEnd> rows_;
  std::size_t given_ = 0;  // of rows_
  std::size_t line_ = 1;
  bool after_return_ = false;
  bool finished_ = false;
  bool unclosed_ = false;
};

}  // namespace panelboot
