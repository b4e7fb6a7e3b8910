import type { Services } from '../services.ts';

export function registerActions(services: Services): void {
  void services;
}
