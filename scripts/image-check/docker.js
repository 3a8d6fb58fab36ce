import { supervise } from '#dist/sandbox/process.js';
import { run } from '../install-check/install.js';
import { inProject } from '../setup/shell.js';

/** The sandbox listens on the host's loopback. The other limits are those of the chart and of Compose. */
const RUN = ['run', '--rm', '--network', 'host', '--read-only', '--cap-drop', 'ALL'];

const docker = async (...args) => (await run('docker', args, { timeout: 0 })).trim();

/** The client alone is not enough, so this asks the engine. */
export const hasDocker = () =>
  run('docker', ['info'], { timeout: 30_000 }).then(
    () => true,
    () => false,
  );

/** Builds the image. `stage` removes it again. */
export async function buildWithDocker(stage, _scratch, image) {
  await docker('build', '--tag', image, inProject());
  stage.keep({ stop: () => docker('image', 'rm', '--force', image) });
  return {
    config: JSON.parse(await docker('image', 'inspect', '--format', '{{json .Config}}', image)),
    start: (flags) => supervise('docker', [...RUN, ...flags, image]),
    exec: ([program, ...args], flags = []) => docker(...RUN, ...flags, '--entrypoint', program, image, ...args),
  };
}
