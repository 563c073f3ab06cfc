#include "compiler/passes/widened.hpp"

#include <llvm/ADT/StringExtras.h>

namespace ferry::compiler {
namespace {

constexpr const char* whole_warps_attribute = "ferry-needs-whole-warps";
constexpr const char* may_wait_attribute = "ferry-may-wait";
constexpr const char* reason_attribute = "ferry-not-widened";

std::string name_of_widened(const Function& kernel, unsigned row_lanes) {
  return (kernel.getName() + ".rows" + Twine(row_lanes)).str();
}

}  // namespace

void mark_widened(Function& kernel, const WidenedKernel& widened) {
  widened.function->setName(name_of_widened(kernel, widened.row_lanes));
  widened.function->addFnAttr(whole_warps_attribute, toStringRef(widened.needs_whole_warps));
  widened.function->addFnAttr(may_wait_attribute, toStringRef(widened.may_wait));
}

SmallVector<WidenedKernel, 2> widened_forms_of(const Function& kernel) {
  SmallVector<WidenedKernel, 2> forms;
  for (const unsigned row_lanes : {32U, 16U}) {
    if (Function* const function =
            kernel.getParent()->getFunction(name_of_widened(kernel, row_lanes)))
      forms.push_back({function, row_lanes,
                       function->getFnAttribute(whole_warps_attribute).getValueAsBool(),
                       function->getFnAttribute(may_wait_attribute).getValueAsBool()});
  }
  return forms;
}

bool is_widened(const Function& function) { return function.hasFnAttribute(whole_warps_attribute); }

void mark_not_widened(Function& kernel, StringRef reason) {
  kernel.addFnAttr(reason_attribute, reason);
}

StringRef why_not_widened(const Function& kernel) {
  return kernel.getFnAttribute(reason_attribute).getValueAsString();
}

}  // namespace ferry::compiler
