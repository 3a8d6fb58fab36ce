import { JobEntity, TransferEntity } from './cctp/entities.js';
import { MessageEntity, RefundEntity } from './interop/entities.js';

export const ENTITIES = [JobEntity, TransferEntity, MessageEntity, RefundEntity];
