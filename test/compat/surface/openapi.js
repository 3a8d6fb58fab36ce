import { inputShape, outputShape } from './json-schema.js';

const mapValues = (object = {}, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

/** An OpenAPI document as a tree for `breaksIn`. */
export function openApiShape(document) {
  const operation = ({ operationId, security = [], parameters = [], requestBody: body, responses }) => ({
    operationId,
    // An empty requirement among the choices means that a caller may send nothing.
    credentials: security.some((choice) => Object.keys(choice).length === 0)
      ? ''
      : security.flatMap(Object.keys).join(),
    parameters: Object.fromEntries(
      parameters.map((each) => [`${each.in} ${each.name}`, inputShape(each.schema, document, each.required)]),
    ),
    body: mapValues(body?.content, ({ schema }) => inputShape(schema, document, body.required)),
    responses: mapValues(responses, ({ content }) => mapValues(content, ({ schema }) => outputShape(schema, document))),
  });
  return {
    paths: mapValues(document.paths, (methods) => mapValues(methods, operation)),
    schemas: Object.keys(document.components.schemas),
  };
}
