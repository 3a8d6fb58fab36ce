import { buildSchema, DangerousChangeType, findBreakingChanges, findDangerousChanges } from 'graphql';

/** The other changes that graphql calls dangerous are additions. */
const isNewDefault = ({ type }) => type === DangerousChangeType.ARG_DEFAULT_VALUE_CHANGE;

export function graphqlBreaks(was, is) {
  const schemas = [buildSchema(was), buildSchema(is)];
  const breaks = [...findBreakingChanges(...schemas), ...findDangerousChanges(...schemas).filter(isNewDefault)];
  return breaks.map(({ description }) => description);
}
