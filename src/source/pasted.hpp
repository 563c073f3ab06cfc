#pragma once

#include <string>
#include <string_view>

// Repairs and reports what a web page, a word processor or an input method leaves in pasted code.
namespace ferry::source {

/// Makes no-break and other unusual spaces plain, and drops those of no width. Literals keep all
/// their bytes.
std::string with_plain_spaces(std::string text);

/// In GBK and Shift JIS, a character's second byte may be a backslash. At the end of a // comment
/// it would make the next line a comment too, so there it becomes a space.
std::string with_comments_ended(std::string text);

/// nvcc accepts `k << <1, 1 >> > ()`, as some formatters write it, and `k<<<{2, 2}, 1>>>()`. This
/// closes the gaps within <<< and >>>, and puts dim3 before such braces. Line numbers do not
/// change.
std::string with_plain_launches(std::string text);

/// Returns a line of advice for each of the first few places where code has a full-width or
/// typographic mark, such as `；` for `;`. Returns an empty string if there is none.
std::string find_lookalikes(std::string_view text, std::string_view name);

}  // namespace ferry::source
