import { messageOf } from '../../../application/errors.js';
import { selectChains } from '../../../domain/hyperlane/rollout.js';
import { BUILT_IN_REGISTRY } from '../../../infrastructure/hyperlane/built-in-registry.js';
import { readRegistryFolder } from '../../../infrastructure/hyperlane/registry-folder.js';
import { withoutSecrets } from '../../../interfaces/cli/arguments.js';
import type { ConfigRequest } from '../../../interfaces/cli/hyperlane/commands.js';
import { selectionNotes } from '../../../interfaces/cli/hyperlane/printouts.js';
import { shovelConfig } from '../../../interfaces/cli/hyperlane/shovel-format.js';
import { xrelayConfig } from '../../../interfaces/cli/hyperlane/xrelay-format.js';

/** Prints the configuration to stdout and all else to stderr. It reads no variable, so it can print no secret. */
export function printConfig({ names, registry: folder, output }: ConfigRequest): number {
  try {
    const registry = folder === undefined ? BUILT_IN_REGISTRY : readRegistryFolder(folder);
    const selection = selectChains(registry, names);
    const { chains, problems } = selection;
    if (problems.length > 0) throw new Error(problems.join('\n'));
    for (const note of selectionNotes(selection, names)) console.error(note);
    process.stdout.write(
      output.format === 'shovel' ? shovelConfig(chains, output.endpoints) : xrelayConfig(chains, registry.source),
    );
    return 0;
  } catch (error) {
    console.error(withoutSecrets(messageOf(error)));
    return 1;
  }
}
