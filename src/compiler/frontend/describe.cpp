#include "compiler/frontend/describe.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>

#include "compiler/frontend/cccl.hpp"
#include "compiler/frontend/syntax.hpp"
#include "compiler/passes/declarations.hpp"

namespace ferry::compiler {
namespace {

using namespace clang;
using Role = ferry_sim::Parameter::Role;

ferry_sim::Element::Kind kind_of(QualType type) {
  using enum ferry_sim::Element::Kind;
  if (const EnumDecl* const enumeration = type->getAsEnumDecl();
      enumeration && enumeration->isComplete())
    type = enumeration->getIntegerType();
  if (type->isBooleanType()) return boolean;
  if (type->isRealFloatingType()) return real;
  if (!type->isIntegerType()) return structure;
  // Plain char always counts as signed, so that a kernel's signature is the same on every device.
  return type->isSignedIntegerType() || type->isSpecificBuiltinType(BuiltinType::Char_U)
             ? signed_integer
             : unsigned_integer;
}

ElementFacts describe_element(ASTContext& context, QualType type) {
  type = type.getCanonicalType();
  Qualifiers qualifiers;
  const QualType bare = context.getUnqualifiedArrayType(type, qualifiers);
  ElementFacts facts{
      .kind = kind_of(bare), .is_const = qualifiers.hasConst(), .is_scalar = bare->isScalarType()};
  llvm::raw_string_ostream name(facts.type);
  std::unique_ptr<MangleContext>(context.createMangleContext())->mangleCXXRTTIName(bare, name);
  facts.type.erase(0, std::strlen("_ZTS"));
  if (bare->isIncompleteType() || bare->isFunctionType()) return facts;
  facts.bytes = static_cast<std::uint64_t>(context.getTypeSizeInChars(bare).getQuantity());
  facts.alignment = static_cast<std::uint64_t>(context.getTypeAlignInChars(bare).getQuantity());
  return facts;
}

ParameterFacts describe_parameter(const ParmVarDecl& parameter) {
  ASTContext& context = parameter.getASTContext();
  const QualType type = parameter.getType();
  const bool is_pointer = (type->isPointerType() || type->isReferenceType()) &&
                          !type->getPointeeType()->isFunctionType();
  const auto* const instance =
      dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  const bool is_shared_array = instance && instance->getName() == "ferry_shared_array";
  const TypeInfoChars layout = context.getTypeInfoInChars(type);
  return {parameter.getName().str(),
          static_cast<std::uint64_t>(layout.Width.getQuantity()),
          static_cast<std::uint64_t>(layout.Align.getQuantity()),
          is_pointer        ? Role::pointer
          : is_shared_array ? Role::shared_array
                            : Role::value,
          describe_element(context, is_pointer        ? type->getPointeeType()
                                    : is_shared_array ? instance->getTemplateArgs()[0].getAsType()
                                                      : type.getUnqualifiedType()),
          type.isRestrictQualified()};
}

std::optional<Space> space_of(const VarDecl& variable) {
  if (variable.hasAttr<CUDASharedAttr>())
    return variable.hasExternalStorage() ? Space::dynamic_shared : Space::shared;
  if (has_annotation(variable, "ferry_managed")) return Space::managed;
  if (has_written<CUDAConstantAttr>(variable)) return Space::constant;
  const bool is_devices_static = variable.isStaticLocal() &&
                                 variable.getASTContext().getLangOpts().CUDAIsDevice &&
                                 !variable.getType().isConstQualified();
  return has_written<CUDADeviceAttr>(variable) || is_devices_static ? std::optional(Space::global)
                                                                    : std::nullopt;
}

void describe_variable(llvm::GlobalVariable& global, const VarDecl& variable) {
  const std::optional<Space> space = space_of(variable);
  if (!space) return;
  ASTContext& context = variable.getASTContext();
  const PresumedLoc place = context.getSourceManager().getPresumedLoc(variable.getLocation());
  std::string name;
  llvm::raw_string_ostream stream(name);
  variable.getNameForDiagnostic(stream, context.getPrintingPolicy(), false);
  mark_variable(global, {name, *space,
                         describe_element(context, context.getBaseElementType(variable.getType())),
                         place.getFilename(), place.getLine()});
}

/// Returns whether the kernel's clusters have several blocks. A cluster of one needs no support.
bool has_clusters(const FunctionDecl& kernel) {
  const auto* const sizes = kernel.getAttr<CUDAClusterDimsAttr>();
  const auto is_several = [&](const Expr* size) {
    return size && size->EvaluateKnownConstInt(kernel.getASTContext()) != 1;
  };
  return sizes && llvm::any_of(std::array{sizes->getX(), sizes->getY(), sizes->getZ()}, is_several);
}

void describe_function(llvm::Function& function, const FunctionDecl& declaration) {
  const FunctionDecl* const definition = declaration.getDefinition();
  const FunctionDecl& latest = definition ? *definition : declaration;
  const bool is_systems = is_in_system_header(latest);
  if (is_systems) function.addFnAttr(from_system_header);
  const SourceManager& sources = latest.getASTContext().getSourceManager();
  if (is_systems &&
      is_cccl_header(sources.getFilename(sources.getExpansionLoc(latest.getLocation()))))
    function.addFnAttr(from_cccl);
  if (is_systems || latest.isDefaulted()) llvm::stripDebugInfo(function);
  if (!declaration.hasAttr<CUDAGlobalAttr>()) return;
  if (has_clusters(latest)) function.addFnAttr(needs_clusters);
  std::vector<ParameterFacts> parameters;
  for (const ParmVarDecl* const parameter : latest.parameters())
    parameters.push_back(describe_parameter(*parameter));
  mark_kernel(function, parameters);
}

}  // namespace

void describe_declarations(llvm::Module& module, CodeGenerator& generator) {
  for (llvm::GlobalVariable& global : module.globals()) {
    if (const auto* const variable =
            dyn_cast_or_null<VarDecl>(generator.GetDeclForMangledName(global.getName())))
      describe_variable(global, *variable);
  }
  if (!module.getTargetTriple().isNVPTX()) return;
  for (llvm::Function& function : module) {
    if (const auto* const declaration =
            dyn_cast_or_null<FunctionDecl>(generator.GetDeclForMangledName(function.getName())))
      describe_function(function, *declaration);
  }
}

bool uses_device_functions(const llvm::Module& module, CodeGenerator& generator) {
  return llvm::any_of(module, [&](const llvm::Function& function) {
    const auto* const declaration =
        dyn_cast_or_null<FunctionDecl>(generator.GetDeclForMangledName(function.getName()));
    return declaration && is_devices_alone(*declaration) && !function.use_empty();
  });
}

}  // namespace ferry::compiler
