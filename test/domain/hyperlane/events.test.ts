import { AbiCoder, id } from 'ethers';
import { expect, test } from 'vitest';
import { decodeLog } from '../../../src/domain/hyperlane/events.js';
import { describePublicData } from '../../support/public-data.js';

const DISPATCH = id('Dispatch(address,uint32,bytes32,bytes)');

const dispatchData = (message) => AbiCoder.defaultAbiCoder().encode(['bytes'], [message]);

describePublicData('protocol-vectors.json', ({ hyperlaneMessages }) => {
  test.for(hyperlaneMessages)('the Dispatch of $name decodes to its id and fields', ({ message, id, fields }) => {
    expect(decodeLog({ topics: [DISPATCH], data: dispatchData(message) })).toEqual({
      kind: 'dispatch',
      id,
      message: { id, ...fields },
    });
  });
});
