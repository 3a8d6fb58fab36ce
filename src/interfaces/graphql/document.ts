import {
  type DocumentNode,
  type ExecutableDefinitionNode,
  type FragmentDefinitionNode,
  Kind,
  Lexer,
  type OperationDefinitionNode,
  OperationTypeNode,
  parse,
  type SelectionSetNode,
  Source,
  TokenKind,
  visit,
} from 'graphql';
import { InvalidQuery } from '../../application/hyperlane/index-reader.js';
import { atMost } from './limits.js';

const OPENING = [TokenKind.BRACE_L, TokenKind.BRACKET_L];
const CLOSING = [TokenKind.BRACE_R, TokenKind.BRACKET_R];

/** Parses a query and checks its limits before GraphQL's validation, whose time is quadratic in the fields. */
export function readDocument(query: string): DocumentNode {
  checkTokens(query);
  // mercurius clones the document, and locations would bring along a linked list of every token.
  const document = parse(query, { noLocation: true });
  const fragments: Fragments = new Map();
  for (const node of document.definitions) {
    if (node.kind === Kind.FRAGMENT_DEFINITION) fragments.set(node.name.value, node);
  }
  checkSelections(document, fragments);
  const definitions = document.definitions.map((node) =>
    node.kind === Kind.OPERATION_DEFINITION ? withoutUnusedVariables(node, fragments) : node,
  );
  return { ...document, definitions };
}

export function checkVariables(value: unknown, nesting = 0): void {
  if (typeof value !== 'object' || value === null) return;
  atMost('nesting', nesting, 'nested brackets');
  for (const inner of Object.values(value)) checkVariables(inner, nesting + 1);
}

/** Tokens and nesting are counted before parsing, because a deep query would overflow the parser's stack. */
function checkTokens(query: string): void {
  const lexer = new Lexer(new Source(query));
  for (let tokens = 1, nesting = 0; lexer.advance().kind !== TokenKind.EOF; tokens++) {
    if (OPENING.includes(lexer.token.kind)) nesting++;
    if (CLOSING.includes(lexer.token.kind)) nesting--;
    atMost('tokens', tokens, 'tokens');
    atMost('nesting', nesting, 'nested brackets');
  }
}

/** The limits on fields apply to all of a document's operations together, and a fragment counts at each spread. */
function checkSelections(document: DocumentNode, fragments: Fragments): void {
  const counts = { fields: 0, rootFields: 0, aliases: 0 };
  const reached = new Set<ExecutableDefinitionNode>();
  function walk({ selections }: SelectionSetNode, depth: number, within: string[]): void {
    for (const node of selections) {
      atMost('fields', ++counts.fields, 'fields');
      if (node.kind === Kind.FIELD) {
        atMost('depth', depth, 'levels of fields');
        if (depth === 1) atMost('rootFields', ++counts.rootFields, 'root fields');
        if (node.alias) atMost('aliases', ++counts.aliases, 'aliases');
        atMost('aliasLength', node.alias?.value.length ?? 0, 'characters in an alias');
        if (node.selectionSet) walk(node.selectionSet, depth + 1, within);
      } else if (node.kind === Kind.INLINE_FRAGMENT) {
        walk(node.selectionSet, depth, within);
      } else {
        const name = node.name.value;
        if (within.includes(name)) throw new InvalidQuery(`Fragment "${name}" spreads itself`);
        const fragment = fragments.get(name);
        if (!fragment) throw new InvalidQuery(`Unknown fragment "${name}"`);
        reached.add(fragment);
        walk(fragment.selectionSet, depth, [...within, name]);
      }
    }
  }
  for (const node of document.definitions) {
    if (node.kind !== Kind.OPERATION_DEFINITION) continue;
    if (node.operation !== OperationTypeNode.QUERY)
      throw new InvalidQuery(`Only queries are served, not a ${node.operation}`);
    walk(node.selectionSet, 1, []);
  }
  for (const node of document.definitions) {
    if (node.kind === Kind.FRAGMENT_DEFINITION && !reached.has(node))
      throw new InvalidQuery(`Fragment "${node.name.value}" is unused or defined twice`);
  }
}

type Fragments = Map<string, FragmentDefinitionNode>;

/** Hyperlane's Explorer declares variables that it does not use, which GraphQL's validation would refuse. */
function withoutUnusedVariables(operation: OperationDefinitionNode, fragments: Fragments): OperationDefinitionNode {
  const used = new Set<string>();
  // A loop over a set also visits what is added meanwhile, so this reaches nested fragments, once each.
  const parts = new Set<ExecutableDefinitionNode>([operation]);
  for (const part of parts) {
    visit(part, {
      VariableDefinition: () => false,
      Variable: ({ name }) => void used.add(name.value),
      FragmentSpread: ({ name }) => void parts.add(fragments.get(name.value) ?? operation),
    });
  }
  const variableDefinitions = operation.variableDefinitions?.filter(({ variable }) => used.has(variable.name.value));
  return { ...operation, variableDefinitions: variableDefinitions ?? [] };
}
