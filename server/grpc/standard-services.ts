import type { Server } from '@grpc/grpc-js';
import type { PackageDefinition } from '@grpc/proto-loader';
import { ReflectionService } from '@grpc/reflection';
import { HealthImplementation } from 'grpc-health-check';
import { HEALTH_NAMES, type Service } from '../service/service.js';
import { descriptors } from './generated/descriptors.js';

/** Adds `grpc.health.v1`, and returns the function that brings its answers up to date. */
export function addHealth(server: Server, service: Service): () => void {
  const health = new HealthImplementation();
  const published = new Map<string, boolean>();
  health.addToServer(server);
  return () => {
    for (const name of HEALTH_NAMES) {
      const healthy = service.isHealthy(name);
      // Every `setStatus` is sent to every watcher, changed or not.
      if (published.get(name) !== healthy) health.setStatus(name, healthy ? 'SERVING' : 'NOT_SERVING');
      published.set(name, healthy);
    }
  };
}

export function addReflection(server: Server): void {
  const fileDescriptorProtos = descriptors.map((file) => Buffer.from(file, 'base64'));
  new ReflectionService({ files: { fileDescriptorProtos } } as unknown as PackageDefinition).addToServer(server);
}
