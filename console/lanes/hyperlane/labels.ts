import { badge } from '../../kit/widgets.js';

export const domainName = (name: string | null, domain: number): string => name ?? `domain ${domain}`;

export const deliveryBadge = (delivered: boolean) =>
  delivered ? badge('good', 'Delivered') : badge('busy', 'Dispatched');
