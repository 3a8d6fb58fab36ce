import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { ROUTER_VARIANTS } from '../../domain/cctp/forward-params.js';

const DEMO_NAMES = ['cctp', 'hyperlane', 'interop'] as const;
export type DemoName = (typeof DEMO_NAMES)[number];

/** The flags of `demo --serve` by their camel-case names. The sandbox, which is built apart, gives them their types. */
export type BackendOptions = Record<string, unknown>;

const numberIn = (pattern: RegExp, min: number, max: number, what: string) => (text: string) => {
  if (pattern.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new InvalidArgumentError(`Expected ${what} from ${min} to ${max}.`);
};
const port = numberIn(/^\d+$/, 0, 65_535, 'a port');
const seconds = (min: number, max: number) => numberIn(/^\d*\.?\d+$/, min, max, 'seconds');

export function addDemoOptions(command: Command): Command {
  return command
    .addArgument(new Argument('[name]', 'which demo').choices(DEMO_NAMES).default('cctp'))
    .option('--serve', 'instead, stay up as a backend to develop a front end against')
    .optionsGroup('With --serve:')
    .addOption(new Option('--router <variant>', "the router's ABI").choices(ROUTER_VARIANTS).default('forwarded'))
    .addOption(
      new Option('--slow-attestation [seconds]', 'keep each burn waiting for Circle')
        .preset('60')
        .argParser(seconds(0, 604_800)),
    )
    .option('--fallback', 'have xReserve refuse every deposit')
    .option('--hold', 'leave the relayer without gas, so that transfers wait')
    .option('--block-time <seconds>', 'on both chains; finality takes 16 blocks', seconds(0.1, 60), 1)
    .option('--port <port>', "the API's port; for each, 0 takes a free one", port, 4480)
    .option('--source-port <port>', "the source chain's", port, 4481)
    .option('--ethereum-port <port>', "Ethereum's", port, 4482)
    .option('--iris-port <port>', "Iris's", port, 4483)
    .option('--control-port <port>', "the switches'", port, 4484)
    .option('--json', 'print the addresses and keys as one line of JSON');
}

/** Null without `--serve`, where its flags are refused rather than ignored. */
export function backendOptions(name: DemoName, command: Command): BackendOptions | null {
  const { serve, ...options } = command.opts<BackendOptions>();
  if (serve && name !== 'cctp') command.error(`error: the ${name} demo has no --serve`);
  if (serve) return options;
  const stray = command.options.find((option) => command.getOptionValueSource(option.attributeName()) === 'cli');
  if (stray) command.error(`error: option '${stray.flags}' needs --serve`);
  return null;
}
