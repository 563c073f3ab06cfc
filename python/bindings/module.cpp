#include "bindings/bindings.hpp"
#include "bindings/call.hpp"
#include "check/symbols/sites.hpp"
#include "core/process.hpp"
#include "runtime/build.hpp"

// NOLINTNEXTLINE(performance-unnecessary-value-param): the macro's.
NB_MODULE(_core, module) {
  using namespace ferry::python;
  // Kernels and buffers in a script's globals may outlast the module, and that is no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate_error);
  ferry::check::know_only_checked_code();
  ferry::on_interrupted_wait = obey_signals_unlocked;
  ferry::detail::read_system_headers_once();
  module.attr("version") = FERRY_VERSION;
  bind_devices(module);
  bind_kernels(module);
  bind_operations(module);
  bind_comparison(module);
  bind_trials(module);
  bind_extensions(module);
}
