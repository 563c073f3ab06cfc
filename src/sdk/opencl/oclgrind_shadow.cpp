// Corrects Oclgrind's check of uninitialised values. A checked program exports the functions below,
// so the loader takes them in place of Oclgrind's own of the same names.
//
// Oclgrind keeps a shadow of each buffer, with a byte that says whether each byte is set. Whenever
// the host stores anything, it replaces the shadow with one of just that store's size. So after a
// fill or a partial upload, the rest of the buffer would count as unset. Here a buffer gets its
// shadow when it is made, and a store only marks its own bytes.
#include <CL/cl.h>
#include <dlfcn.h>

#include <atomic>
#include <map>
#include <mutex>
#include <stdexcept>
#include <vector>

#include "sdk/opencl/caveats.hpp"

#define FERRY_CHECK "_ZN8oclgrind13Uninitialized"
#define FERRY_CONSTRUCTED FERRY_CHECK "C1EPKNS_7ContextE"
#define FERRY_ALLOCATED "_ZNK8oclgrind7Context21notifyMemoryAllocatedEPKNS_6MemoryEmmmPKh"
#define FERRY_EXECUTED \
  FERRY_CHECK "19instructionExecutedEPKNS_8WorkItemEPKN4llvm11InstructionERKNS_10TypedValueE"

namespace {

/// The function of Oclgrind's or LLVM's that has this symbol.
template <class Function>
Function* loaded(const char* symbol) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, symbol));
}

/// Has the layout of oclgrind::TypedValue.
struct Shadow {
  unsigned element_bytes;
  unsigned elements;
  unsigned char* bytes;
};

using Store = void(void* check, unsigned space, std::size_t address, Shadow shadow,
                   const void* work_item, const void* work_group, bool is_quiet);
constexpr unsigned global_space = 1;

bool is_global(const void* memory) {
  static const auto space_of =
      loaded<unsigned(const void*)>("_ZNK8oclgrind6Memory15getAddressSpaceEv");
  return space_of(memory) == global_space;
}

void store(Store* how, void* check, std::size_t address, std::size_t bytes, bool is_set) {
  std::vector<unsigned char> shadow(bytes, is_set ? 0 : 0xFF);
  how(check, global_space, address, {static_cast<unsigned>(bytes), 1, shadow.data()}, nullptr,
      nullptr, true);
}

void mark_set(void* check, const void* memory, std::size_t address, std::size_t bytes) {
  static const auto in_place = loaded<Store>(
      FERRY_CHECK "17storeShadowMemoryEjmNS_10TypedValueEPKNS_8WorkItemEPKNS_9WorkGroupEb");
  if (is_global(memory)) store(in_place, check, address, bytes, true);
}

/// Each OpenCL context has a check of its own.
struct Checks {
  std::mutex mutex;
  std::map<const void*, void*> by_context;
};

Checks& checks() {
  // Never destroyed: a program's global objects may make contexts.
  static auto* const kept = new Checks;
  return *kept;
}

void* check_of(const void* context) {
  const std::lock_guard lock(checks().mutex);
  return checks().by_context[context];
}

/// LLVM's C interface, which Oclgrind has loaded.
struct Llvm {
  using Value = const void*;

  Value (*as_shuffle)(Value) = loaded<Value(Value)>("LLVMIsAShuffleVectorInst");
  unsigned (*mask_size)(Value) = loaded<unsigned(Value)>("LLVMGetNumMaskElements");
  int (*mask_at)(Value, unsigned) = loaded<int(Value, unsigned)>("LLVMGetMaskValue");
  Value (*as_call)(Value) = loaded<Value(Value)>("LLVMIsACallInst");
  Value (*callee)(Value) = loaded<Value(Value)>("LLVMGetCalledValue");
  const char* (*name)(Value) = loaded<const char*(Value)>("LLVMGetValueName");
};

/// Returns what the instruction does, as words for a message, if Oclgrind's check would crash or go
/// wrong on it. Otherwise it returns an empty string.
std::string obstacle_in(Llvm::Value instruction) {
  static const Llvm llvm;
  if (!llvm.as_shuffle) return {};
  if (llvm.as_shuffle(instruction)) {
    for (unsigned i = 0; i < llvm.mask_size(instruction); ++i) {
      if (llvm.mask_at(instruction, i) < 0) return "made a vector from a shorter one";
    }
  }
  if (!llvm.as_call(instruction)) return {};
  const std::string_view symbol = llvm.name(llvm.callee(instruction));
  const auto has = [&](const char* part) { return symbol.find(part) != std::string_view::npos; };
  if (has("read_image") || has("get_image_")) return "read an image";
  // Each gives a result through a pointer.
  for (const std::string_view start :
       {"_Z5fract", "_Z5frexp", "_Z8lgamma_r", "_Z4modf", "_Z6remquo", "_Z6sincos"}) {
    if (symbol.starts_with(start)) return "called " + std::string(start.substr(3));
  }
  return {};
}

std::atomic<bool> is_switched_off = false;

}  // namespace

#pragma GCC visibility push(default)

void on_construction(void* check, const void* context) asm(FERRY_CONSTRUCTED);
void on_allocation(const void* context, const void* memory, std::size_t address, std::size_t bytes,
                   cl_mem_flags flags, const void* contents) asm(FERRY_ALLOCATED);
void on_host_store(void* check, const void* memory, std::size_t address, std::size_t bytes,
                   const void*) asm(FERRY_CHECK "15hostMemoryStoreEPKNS_6MemoryEmmPKh");
void on_map(void* check, const void* memory, std::size_t address, std::size_t offset,
            std::size_t bytes, cl_map_flags flags) asm(FERRY_CHECK "9memoryMapEPKNS_6MemoryEmmmm");
void on_instruction(void* check, const void* work_item, const void* instruction,
                    const void* result) asm(FERRY_EXECUTED);

#pragma GCC visibility pop

void on_construction(void* check, const void* context) {
  loaded<decltype(on_construction)>(FERRY_CONSTRUCTED)(check, context);
  const std::lock_guard lock(checks().mutex);
  checks().by_context[context] = check;
}

void on_allocation(const void* context, const void* memory, std::size_t address, std::size_t bytes,
                   cl_mem_flags flags, const void* contents) {
  static const auto original = loaded<decltype(on_allocation)>(FERRY_ALLOCATED);
  static const auto afresh = loaded<Store>(
      FERRY_CHECK "25allocAndStoreShadowMemoryEjmNS_10TypedValueEPKNS_8WorkItemEPKNS_9WorkGroupEb");
  original(context, memory, address, bytes, flags, contents);
  if (void* const check = is_global(memory) ? check_of(context) : nullptr)
    store(afresh, check, address, bytes, contents != nullptr);
}

void on_host_store(void* check, const void* memory, std::size_t address, std::size_t bytes,
                   const void*) {
  mark_set(check, memory, address, bytes);
}

void on_map(void* check, const void* memory, std::size_t address, std::size_t offset,
            std::size_t bytes, cl_map_flags flags) {
  if (flags != CL_MAP_READ) mark_set(check, memory, address + offset, bytes);
}

/// Once one instruction is left out, the shadows are wrong, so the check stays off.
void on_instruction(void* check, const void* work_item, const void* instruction,
                    const void* result) {
  static const auto original = loaded<decltype(on_instruction)>(FERRY_EXECUTED);
  if (is_switched_off) return;
  std::string obstacle = obstacle_in(instruction);
  try {
    if (obstacle.empty()) return original(check, work_item, instruction, result);
  } catch (const std::runtime_error&) {
    obstacle = "run a rare instruction";  // Oclgrind would give up on the whole kernel.
  }
  is_switched_off = true;
  ferry::opencl::note_skipped("uninitialized-read",
                              "once a kernel had " + obstacle + ", which Oclgrind cannot follow");
}
