// Gives each kernel a twin that runs a warp as one vector of 32 lanes. The kernel itself stays, for
// the launches that the twin does not suit.
//
//   define void @k(ptr %p) {                  define void @k.rows32(ptr %p, ptr %warp) {
//     %i = load i32, ptr @threadIdx             %active = load i32, ptr (%warp + LANES)
//     %at = getelementptr float, ptr %p, %i     %i = load i32, ptr %warp      ; the first lane's
//     store float 1.0, ptr %at                  %at = getelementptr float, ptr %p, %i
//   }                                           masked.store(splat 1.0, ptr %at, %active)
//
// Draft prepares a copy of the kernel, Shapes and ControlFlow find out how its lanes differ,
// find_obstacle() says whether they can stay together, and Widener writes the vectors.
#include "compiler/widen/widen.hpp"

#include "compiler/passes/declarations.hpp"
#include "compiler/passes/widened.hpp"
#include "compiler/widen/loops.hpp"
#include "compiler/widen/obstacles.hpp"
#include "compiler/widen/polling.hpp"
#include "compiler/widen/widener.hpp"

namespace ferry::compiler {
namespace {

using ferry_sim::WarpRows;

/// Defines the draft's indices and the active lanes, from the function's last parameter.
void read_rows(Widener& widener, Value* rows) {
  WarpBuilder& builder = widener.builder;
  const Draft& draft = widener.draft;
  const auto read = [&](std::size_t offset) -> Value* {
    return builder.CreateLoad(builder.getInt32Ty(),
                              builder.CreatePtrAdd(rows, builder.getInt64(offset)));
  };
  const auto define = [&](Draft::Index index, std::size_t offset, unsigned possible_bits) {
    WideValue wide;
    for (unsigned row = 0; row < 2; ++row)
      wide.bases[row] = builder.CreateAnd(
          read(row % widener.rows() * sizeof(WarpRows::Row) + offset), possible_bits);
    widener.define(*draft.index(index), wide);
    return wide.bases[0];
  };
  constexpr unsigned any_thread = ferry_sim::max_block_threads - 1;
  define(Draft::Index::x, offsetof(ferry_sim::Index, x), any_thread & -draft.row_lanes());
  define(Draft::Index::y, offsetof(ferry_sim::Index, y), any_thread);
  define(Draft::Index::z, offsetof(ferry_sim::Index, z), any_thread);
  Value* const rank = define(Draft::Index::rank, offsetof(WarpRows::Row, rank), any_thread);
  Value* const warp = builder.CreateUDiv(rank, builder.getInt32(warp_lanes));
  widener.define(*draft.index(Draft::Index::warp), {{warp, warp}});
  widener.define(*draft.index(Draft::Index::lane),
                 {{builder.getInt32(0), builder.getInt32(draft.row_lanes() % warp_lanes)}});
  builder.active =
      draft.needs_whole_warps() ? builder.getInt32(~0U) : read(offsetof(WarpRows, lanes));
}

Function* write_widened(const Draft& draft, const ControlFlow& flow, const Shapes& shapes,
                        const VectorUnit& unit) {
  Function& source = draft.function();
  SmallVector<Type*> types(
      source.getFunctionType()->params().take_front(draft.kernel_parameters()));
  types.push_back(PointerType::get(source.getContext(), 0));
  Function* const function =
      Function::Create(FunctionType::get(source.getReturnType(), types, false),
                       GlobalValue::InternalLinkage, "", source.getParent());
  function->setSubprogram(source.getSubprogram());
  Widener widener(draft, shapes, *function, unit);
  for (Argument& parameter : drop_end(function->args()))
    widener.define(*source.getArg(parameter.getArgNo()), {{&parameter, &parameter}});
  read_rows(widener, function->getArg(draft.kernel_parameters()));
  widen_control_flow(widener, flow);
  return function;
}

/// Returns the row lengths to compile for. Rows of 16 serve the common blocks of 16 by 16, and any
/// wider one too. Where lanes cooperate, a form with rows of 32 also pays, since its warps have
/// only one threadIdx.y.
SmallVector<unsigned, 2> row_lengths_for(const Draft& draft) {
  if (draft.index(Draft::Index::y)->use_empty() && draft.index(Draft::Index::z)->use_empty())
    return {32};
  return draft.needs_whole_warps() ? SmallVector<unsigned, 2>{32, 16}
                                   : SmallVector<unsigned, 2>{16};
}

void widen_kernel(Function& kernel, const VectorUnit& unit, const Settings& settings) {
  const Draft general(kernel, settings);
  for (const unsigned row_lanes : row_lengths_for(general)) {
    Draft draft(general, row_lanes);
    {
      ControlFlow flow(draft.function());
      const Shapes shapes(draft, flow);
      if (const std::optional<std::string> obstacle = find_obstacle(draft, flow, shapes))
        return mark_not_widened(kernel, *obstacle);
      tune_loops(draft, flow, shapes, unit);
    }
    ControlFlow flow(draft.function());
    const Shapes shapes(draft, flow);
    Function* const widened = write_widened(draft, flow, shapes, unit);
    run_llvm(*widened, settings, "mem2reg,adce");
    mark_widened(kernel,
                 {widened, row_lanes, draft.needs_whole_warps(), may_wait(draft.function())});
  }
}

}  // namespace

void widen(Module& module, const Settings& settings) {
  const std::optional<VectorUnit> unit = vector_unit_of(settings);
  for (Function* const kernel : to_vector(make_pointer_range(module))) {
    if (!is_kernel(*kernel) || kernel->isDeclaration()) continue;
    if (settings.is_checked || settings.is_for_debugger) {
      mark_not_widened(*kernel,
                       settings.is_checked ? "it is being checked" : "it was compiled with -G");
    } else if (!unit) {
      mark_not_widened(*kernel, "it was compiled for a processor without AVX2");
    } else {
      widen_kernel(*kernel, *unit, settings);
    }
  }
}

}  // namespace ferry::compiler
