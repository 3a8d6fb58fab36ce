import { execFile } from 'node:child_process';

export function runScript(name: string, args: string[], env = {}) {
  return new Promise((resolve) => {
    const options = { env: { ...process.env, ...env } };
    execFile(process.execPath, [`scripts/${name}.js`, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}
