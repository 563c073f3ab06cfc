#include "sdk/cnrt/status.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <string_view>
#include <utility>

#include "sdk/cnrt/find_checker.hpp"
#include "sdk/journal/journal.hpp"

namespace ferry::cnrt {
namespace {

struct Code {
  cnrtRet_t number;
  const char* name;
};

struct Row {
  Code in_4;
  Code in_6;
  const char* text;
};

// In the order of Failure.
// clang-format off
#define ROW(in_4, in_6, text) Row{{in_4, #in_4}, {in_6, #in_6}, text}
constexpr std::array rows{
    ROW(CNRT_RET_ERR_NOT_READY,       cnrtErrorNotReady,               "the work is not done yet"),
    ROW(CNRT_RET_ERR_BUSY,            cnrtErrorBusy,                   "the work is not done yet"),
    ROW(CNRT_RET_ERR_INIT,            cnrtErrorInit,                   "the runtime has not been started"),
    ROW(CNRT_RET_ERR_INVALID,         cnrtErrorArgsInvalid,            "an argument is wrong"),
    ROW(CNRT_RET_ERR_INVALID,         cnrtErrorDeviceInvalid,          "there is no such device"),
    ROW(CNRT_RET_ERR_INVALID,         cnrtErrorInvalidResourceHandle,  "there is no such handle"),
    ROW(CNRT_RET_ERR_INVALID,         cnrtErrorMemcpyDirectionInvalid, "there is no such direction"),
    ROW(CNRT_RET_ERR_FIND_DEV_ADDR,   cnrtErrorCndrvFuncCall,          "the driver refused"),
    ROW(CNRT_RET_ERR_FAULT,           cnrtErrorCndrvFuncCall,          "the driver refused"),
    ROW(CNRT_RET_ERR_FUNC_CALL,       cnrtErrorCndrvFuncCall,          "the driver refused"),
    ROW(CNRT_RET_ERR_NODEV,           cnrtErrorDeviceInvalid,          "there is no such device"),
    ROW(CNRT_RET_ERR_UNSUPPORTED,     cnrtErrorNoAttribute,            "there is no such attribute"),
    ROW(CNRT_RET_ERR_INVALID,         cnrtErrorDevice,                 "it belongs to another device"),
    ROW(CNRT_RET_ERR_NOMEM,           cnrtErrorNoMem,                  "out of memory"),
    ROW(CNRT_RET_ERR_NOMEM,           cnrtErrorSysNoMem,               "the host is out of memory"),
    ROW(CNRT_RET_ERR_CNDRV_FUNC_CALL, cnrtErrorCndrvFuncCall,          "the driver refused"),
    ROW(CNRT_RET_SUCCESS,             cnrtSuccess,                     "no error"),
    ROW(CNRT_RET_ERR_UNKNOWN,         cnrtErrorUnknown,                "unknown error"),
};
#undef ROW
// clang-format on

std::atomic<int> inits = 0;
std::atomic<bool> has_seen_4 = false;
std::atomic<bool> has_missed_init = false;
thread_local const char* answering = "";
thread_local cnrtRet_t last_error = cnrtSuccess;

const Code& code_of(const Row& row) { return speaks_as_4() ? row.in_4 : row.in_6; }

const Row& row_of(cnrtRet_t number) {
  return *std::find_if(rows.begin(), rows.end() - 1,
                       [&](const Row& row) { return code_of(row).number == number; });
}

/// Published programs omit cnrtInit and are said to work, so only the strict library insists on it.
void require_init(std::string_view function) {
  if (inits > 0 || !speaks_as_4()) return;
  require(!is_strict(), "cnrtInit has to come first", Failure::no_init);
  if (has_missed_init.exchange(true)) return;
  if (sdk::Journal* const journal = sdk::journal())
    sdk::set_text(journal->called_before_init, function);
  if (!checker()) return;
  checker()->report(
      {check::Kind::missing_init,
       {},
       fmt::format("{} is called before cnrtInit", function),
       "CNRT 4 asks for cnrtInit(0) before any other call, and for cnrtDestroy() at the end."},
      function);
}

}  // namespace

cnrtRet_t answer(const std::function<void()>& body, const char* function) {
  answering = function;
  try {
    require_init(function);
    body();
    return cnrtSuccess;
  } catch (const Refusal& refusal) {
    const Code& code = code_of(rows[static_cast<std::size_t>(refusal.failure)]);
    // The vendor's runtime prints its errors too.
    if (!is_strict() && !checker() && !refusal.reason.empty())
      fmt::print(stderr, "ferry: {} gives {}: {}\n", function, code.name, refusal.reason);
    return last_error = code.number;
  }
}

cnrtRet_t answer_as_4(const std::function<void()>& body, const char* function) {
  has_seen_4 = true;
  return answer(body, function);
}

const char* present_function() { return answering; }
void count_init(int change) { inits = std::max(0, inits + change); }
bool speaks_as_4() { return edition == Edition::strict_4 || has_seen_4; }
cnrtRet_t take_last_error() { return std::exchange(last_error, cnrtSuccess); }

}  // namespace ferry::cnrt

const char* cnrtGetErrorName(cnrtRet_t error) {
  return ferry::cnrt::code_of(ferry::cnrt::row_of(error)).name;
}

const char* cnrtGetErrorStr(cnrtRet_t error) { return ferry::cnrt::row_of(error).text; }
