#pragma once

#include "bindings/array.hpp"

// DLPack, by which array libraries share their memory.
namespace ferry::python::dlpack {

/// A table of C functions, which a library such as PyTorch offers so that no Python has to run.
struct ExchangeApi;

/// Null if the type has none that is of use.
const ExchangeApi* exchange_api_of(nb::handle type);
Array import_through(const ExchangeApi& api, nb::handle object);

/// Null until ferry.torch has given PyTorch its GPU. It is called with each tensor there that may
/// be written.
extern nb::handle on_simulated_write;

/// From any object that has __dlpack__.
Array import_capsule(nb::handle object);

/// An object with __dlpack__ for the buffer's memory, which keeps `owner` alive.
nb::object export_buffer(const BufferState& buffer, nb::handle owner);

}  // namespace ferry::python::dlpack
