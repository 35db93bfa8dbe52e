#include "targets/import/type_reader.h"

#include <algorithm>

namespace robust::import {
namespace {

using Kind = CType::Kind;

// Callbacks that take callbacks would otherwise grow without bound.
constexpr int max_depth = 6;

std::string unqualified(CXType type) {
  return text_of(clang_getTypeSpelling(clang_getUnqualifiedType(type)));
}

Kind kind_of(CXType canonical) {
  switch (canonical.kind) {
    case CXType_Void: return Kind::nothing;
    case CXType_Bool: return Kind::boolean;
    case CXType_Char_U:
    case CXType_Char_S:
    case CXType_UChar:
    case CXType_SChar: return Kind::character;
    case CXType_Enum: return Kind::enumeration;
    case CXType_Float:
    case CXType_Double:
    case CXType_LongDouble: return Kind::real;
    case CXType_Pointer: return Kind::pointer;
    case CXType_ConstantArray:
    case CXType_IncompleteArray:
    case CXType_VariableArray: return Kind::array;
    case CXType_Record: return Kind::record;
    case CXType_FunctionProto:
    case CXType_FunctionNoProto: return Kind::function;
    default:
      return canonical.kind >= CXType_UShort && canonical.kind <= CXType_Int128 ? Kind::integer : Kind::other;
  }
}

// Goes through typedefs, as far as the first type that has a structure of its own.
CXType without_aliases(CXType type, CXCursor& declaration, std::vector<std::string>& aliases) {
  while (type.kind == CXType_Elaborated || type.kind == CXType_Typedef) {
    if (type.kind == CXType_Elaborated) {
      type = clang_Type_getNamedType(type);
    } else {
      declaration = clang_getTypeDeclaration(type);
      aliases.push_back(name_of(declaration));
      type = clang_getTypedefDeclUnderlyingType(declaration);
    }
  }
  return type.kind == CXType_Unexposed ? clang_getCanonicalType(type) : type;
}

// C passes an array or a function as a pointer.
CType as_parameter(CType type) {
  if (!type.is(Kind::array) && !type.is(Kind::function)) return type;
  auto target = std::make_shared<CType>(type.is(Kind::array) ? *type.target : type);
  target->is_const |= type.is_const;
  return {.kind = Kind::pointer,
          .spelling = whole(target->qualified()) + " *",
          .plain = whole(target->plain) + " *",
          .aliases = type.aliases,
          .size = sizeof(void*),
          .count = type.is(Kind::array) && type.count == 0 ? -1 : type.count,
          .target = target};
}

class TypeReader {
 public:
  explicit TypeReader(Declarations& into) : into_(into) {}

  CType read(CXType written, CXCursor declaration, int depth) {
    const CXType canonical = clang_getCanonicalType(written);
    CType type{.kind = depth > max_depth ? Kind::other : kind_of(canonical),
               .spelling = unqualified(written),
               .plain = unqualified(canonical),
               .is_const = clang_isConstQualifiedType(canonical) != 0,
               .is_signed = canonical.kind >= CXType_Char_S && canonical.kind <= CXType_Int128,
               .size = clang_Type_getSizeOf(canonical)};
    const CXType bare = without_aliases(written, declaration, type.aliases);
    if (std::ranges::count(type.aliases, "__builtin_va_list") > 0) type.kind = Kind::argument_list;
    // In `typedef struct {...} a, *b`, Clang spells what b points to as "struct a", which does not exist.
    if (type.aliases.empty() && (type.is(Kind::record) || type.is(Kind::enumeration)))
      type.spelling = type.plain;
    if (type.is(Kind::pointer)) type.target = shared(clang_getPointeeType(bare), declaration, depth);
    if (type.is(Kind::array)) {
      type.target = shared(clang_getArrayElementType(bare), declaration, depth);
      type.count = std::max(clang_getArraySize(bare), 0LL);
    }
    if (type.is(Kind::function)) read_function(bare, declaration, depth, type);
    if (type.is(Kind::enumeration)) read_enumeration(clang_getTypeDeclaration(canonical), into_);
    if (type.is(Kind::record) && type.size >= 0 && into_.records.try_emplace(type.plain).second)
      unread_.emplace_back(type.plain, canonical);
    return type;
  }

  void read_records() {
    while (!unread_.empty()) {
      const auto [name, type] = unread_.back();
      unread_.pop_back();
      const CXCursor declaration = clang_getCursorDefinition(clang_getTypeDeclaration(type));
      Record record{.is_union = declaration.kind == CXCursor_UnionDecl};
      for (const CXCursor field : children_of(declaration)) {
        if (field.kind == CXCursor_FieldDecl) {
          record.fields.push_back({name_of(field), read(clang_getCursorType(field), field, 0)});
        } else if (clang_Cursor_isAnonymousRecordDecl(field) != 0) {
          record.fields.emplace_back();
        }
      }
      into_.records[name] = std::move(record);
    }
  }

 private:
  std::shared_ptr<const CType> shared(CXType type, CXCursor declaration, int depth) {
    return std::make_shared<const CType>(read(type, declaration, depth + 1));
  }

  void read_function(CXType function, CXCursor declaration, int depth, CType& type) {
    type.target = shared(clang_getResultType(function), clang_getNullCursor(), depth);
    type.variadic = clang_isFunctionTypeVariadic(function) != 0;
    const auto count = static_cast<unsigned>(std::max(clang_getNumArgTypes(function), 0));
    const std::vector<CXCursor> declared = parameters_of(declaration, count);
    for (unsigned i = 0; i < count; ++i) {
      const CXCursor own = declared.empty() ? clang_getNullCursor() : declared[i];
      const CXType written = declared.empty() ? clang_getArgType(function, i) : clang_getCursorType(own);
      type.parameters.push_back({name_of(own), as_parameter(read(written, own, depth + 1))});
    }
  }

  Declarations& into_;
  std::vector<std::pair<std::string, CXType>> unread_;
};

}  // namespace

CType read_type(CXType type, CXCursor declaration, Declarations& into) {
  TypeReader reader(into);
  CType read = reader.read(type, declaration, 0);
  reader.read_records();
  return read;
}

void read_enumeration(CXCursor declaration, Declarations& into) {
  ConstantSet set{.type = unqualified(clang_getCanonicalType(clang_getCursorType(declaration)))};
  if (std::ranges::count(into.constant_sets, set.type, &ConstantSet::type) > 0) return;
  for (const CXCursor constant : children_of(clang_getCursorDefinition(declaration))) {
    if (constant.kind == CXCursor_EnumConstantDecl)
      set.constants.push_back({name_of(constant), clang_getEnumConstantDeclValue(constant)});
  }
  if (!set.constants.empty()) into.constant_sets.push_back(std::move(set));
}

std::vector<CXCursor> parameters_of(CXCursor declaration, size_t count) {
  if (clang_Cursor_isNull(declaration) != 0) return {};
  std::vector<CXCursor> parameters = children_of(declaration);
  std::erase_if(parameters, [](CXCursor child) { return child.kind != CXCursor_ParmDecl; });
  if (parameters.size() < count) return {};
  return {parameters.end() - static_cast<std::ptrdiff_t>(count), parameters.end()};
}

}  // namespace robust::import
