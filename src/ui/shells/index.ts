import type { Services } from '../services.ts';

export function registerShells(services: Services): void {
  void services;
}
