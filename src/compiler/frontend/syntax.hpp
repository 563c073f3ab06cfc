#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>

// What several parts of the front end ask of a declaration.
namespace ferry::compiler {

inline bool is_in_system_header(const clang::Decl& declaration) {
  return declaration.getASTContext().getSourceManager().isInSystemHeader(declaration.getLocation());
}

/// Returns whether the source itself has the attribute. Clang adds some implicitly, as when it puts
/// a host constant on the device.
template <class Attribute>
bool has_written(const clang::Decl& declaration) {
  return llvm::any_of(declaration.specific_attrs<Attribute>(),
                      [](const clang::Attr* each) { return !each->isImplicit(); });
}

inline bool has_annotation(const clang::Decl& declaration, llvm::StringRef text) {
  return llvm::any_of(
      declaration.specific_attrs<clang::AnnotateAttr>(),
      [&](const clang::AnnotateAttr* each) { return each->getAnnotation() == text; });
}

inline bool names_a_side(const clang::FunctionDecl& function) {
  return function.hasAttr<clang::CUDAHostAttr>() || function.hasAttr<clang::CUDADeviceAttr>() ||
         function.hasAttr<clang::CUDAGlobalAttr>();
}

inline bool is_devices_alone(const clang::FunctionDecl& function) {
  const auto* const host = function.getAttr<clang::CUDAHostAttr>();
  // A constexpr function is on both sides, whichever it names.
  return has_written<clang::CUDADeviceAttr>(function) &&
         (!host || (host->isImplicit() && !function.isConstexpr()));
}

/// An annotation that stands for __shared__ while an object's declaration is parsed.
constexpr const char* shared_object_mark = "ferry_shared";

}  // namespace ferry::compiler
