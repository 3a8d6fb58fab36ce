import ts from 'typescript';

const isOptional = ({ flags }) => Boolean(flags & ts.SymbolFlags.Optional);
const isGenerated = ({ declarations: [node] }) => node.getSourceFile().fileName.includes('/generated/');
const isOwn = ({ declarations: [node] = [] }) =>
  node !== undefined &&
  !node.getSourceFile().fileName.includes('/typescript/lib/') &&
  !(ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier);

/** The exports of a module, with their members and parameters. Generated code gives only its names: it follows OpenAPI. */
export function sdkShape(entry = 'sdk/dist/index.d.ts', lib = ['lib.es2022.d.ts', 'lib.dom.d.ts']) {
  const options = { strict: true, module: ts.ModuleKind.NodeNext, lib, types: [] };
  const program = ts.createProgram([entry], options);
  const checker = program.getTypeChecker();
  const nameOf = (type) => checker.typeToString(type, undefined, ts.TypeFormatFlags.NoTruncation);

  /** A field that the caller writes may not become required. An instance, or an answer passed back, may grow. */
  function parameter(symbol) {
    const type = checker.getNonNullableType(checker.getTypeOfSymbol(symbol));
    const fields = type.isClass() ? [] : type.getProperties().filter((field) => isOwn(field) && !isGenerated(field));
    return {
      type: nameOf(type),
      required: !checker.isOptionalParameter(symbol.valueDeclaration),
      ...Object.fromEntries(fields.map((field) => [`.${field.name}`, { required: !isOptional(field) }])),
    };
  }

  function call(type) {
    const [signature] = [...type.getCallSignatures(), ...type.getConstructSignatures()];
    return signature && { ...signature.parameters.map(parameter), returns: nameOf(signature.getReturnType()) };
  }

  function members(type) {
    if (type.isUnion()) return { oneOf: type.types.map(nameOf) };
    if (!(type.flags & ts.TypeFlags.Object)) return { type: nameOf(type) };
    const member = (symbol) => {
      const inner = checker.getTypeOfSymbol(symbol);
      return [`.${symbol.name}`, call(inner) ?? nameOf(isOptional(symbol) ? checker.getNonNullableType(inner) : inner)];
    };
    return Object.fromEntries(type.getProperties().filter(isOwn).map(member));
  }

  function exported(alias) {
    const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
    if (symbol.flags & ts.SymbolFlags.Module) return checker.getExportsOfModule(symbol).map(({ name }) => name);
    if (isGenerated(symbol)) return {};
    return {
      ...(symbol.flags & ts.SymbolFlags.Value && { call: call(checker.getTypeOfSymbol(symbol)) }),
      ...(symbol.flags & ts.SymbolFlags.Type && members(checker.getDeclaredTypeOfSymbol(symbol))),
    };
  }

  const exports = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry)));
  return Object.fromEntries(exports.map((symbol) => [symbol.name, exported(symbol)]));
}
