import type { Services } from '../services.ts';

export function registerTools(services: Services): void {
  void services;
}
