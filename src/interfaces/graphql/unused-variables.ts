import {
  visit,
  type ExecutableDefinitionNode,
  type FragmentDefinitionNode,
  type OperationDefinitionNode,
} from 'graphql';

export type Fragments = Map<string, FragmentDefinitionNode>;

/** The Explorer declares the same five variables whichever it uses, and GraphQL's own rules refuse that. */
export function withoutUnusedVariables(
  operation: OperationDefinitionNode,
  fragments: Fragments,
): OperationDefinitionNode {
  const used = new Set<string>();
  // A set's loop also visits what is added during it.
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
