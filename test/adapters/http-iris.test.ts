import { describe, onTestFinished } from 'vitest';
import { HttpIris } from '../../src/infrastructure/iris/http-iris.js';
import { irisContract } from './contracts/iris.js';

describe('HttpIris', () => {
  irisContract((url, timeoutMs) => {
    const iris = new HttpIris(url, timeoutMs);
    onTestFinished(() => iris.close());
    return iris;
  });
});
