// These types are generated from openapi.json, so a change to a route that breaks a view fails the build.
export type * from '../../sdk/dist/generated/types.gen.js';
