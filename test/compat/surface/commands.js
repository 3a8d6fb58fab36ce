import { createProgram } from '#dist/interfaces/cli/program.js';

const byName = (items, entryOf) => Object.fromEntries(items.map(entryOf));
const valueOf = ({ defaultValue = null, argChoices }) => ({
  default: typeof defaultValue === 'bigint' ? String(defaultValue) : defaultValue,
  only: argChoices,
});

export function commandShape(command = createProgram({}, null)) {
  return {
    arguments: byName(command.registeredArguments, (each, at) => [at, { ...valueOf(each), required: each.required }]),
    flags: byName(command.options, (flag) => [
      flag.long,
      {
        ...valueOf(flag),
        short: flag.short,
        required: flag.mandatory,
        value: flag.required ? 'needed' : flag.optional ? 'optional' : 'none',
      },
    ]),
    commands: byName(command.commands, (each) => [each.name(), commandShape(each)]),
  };
}
