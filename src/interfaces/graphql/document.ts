import {
  Kind,
  Lexer,
  OperationTypeNode,
  parse,
  Source,
  TokenKind,
  type DocumentNode,
  type ExecutableDefinitionNode,
  type SelectionSetNode,
} from 'graphql';
import { InvalidQuery } from '../../application/hyperlane/index-reader.js';
import { atMost } from './limits.js';
import { withoutUnusedVariables, type Fragments } from './unused-variables.js';

const OPENING = [TokenKind.BRACE_L, TokenKind.BRACKET_L];
const CLOSING = [TokenKind.BRACE_R, TokenKind.BRACKET_R];

/** Parses a query within the limits, which come before validation because that is quadratic in the fields. */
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

/** The parser recurses, so this comes before it. */
function checkTokens(query: string): void {
  const lexer = new Lexer(new Source(query));
  for (let tokens = 1, nesting = 0; lexer.advance().kind !== TokenKind.EOF; tokens++) {
    if (OPENING.includes(lexer.token.kind)) nesting++;
    if (CLOSING.includes(lexer.token.kind)) nesting--;
    atMost('tokens', tokens, 'tokens');
    atMost('nesting', nesting, 'nested brackets');
  }
}

/** Counts over all operations, with a fragment's fields counted at each spread. */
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
