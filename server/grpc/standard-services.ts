import type { Server, ServerDuplexStream, UntypedServiceImplementation } from '@grpc/grpc-js';
import type { PackageDefinition } from '@grpc/proto-loader';
import { ReflectionService } from '@grpc/reflection';
import { HealthImplementation } from 'grpc-health-check';
import type { Health } from '../service/listener.js';
import { HEALTH_NAMES, type Service } from '../service/service.js';
import { statusOf } from './calls.js';
import { descriptors } from './generated/descriptors.js';
import type { Replies } from './replies.js';

/** Reflection's largest reply takes as much room as this many IDs. */
const REFLECTION_REPLY_IDS = 5_000;

/** Adds `grpc.health.v1`, and returns the function that brings its answers up to date. */
export function addHealth(server: Server, source: Health): () => void {
  const health = new HealthImplementation();
  const published = new Map<string, boolean>();
  health.addToServer(server);
  return () => {
    for (const name of HEALTH_NAMES) {
      const healthy = source.isHealthy(name);
      // Every `setStatus` is sent to every watcher, changed or not.
      if (published.get(name) !== healthy) health.setStatus(name, healthy ? 'SERVING' : 'NOT_SERVING');
      published.set(name, healthy);
    }
  };
}

export function addReflection(server: Server, service: Service, replies: Replies): void {
  const fileDescriptorProtos = descriptors.map((file) => Buffer.from(file, 'base64'));
  new ReflectionService({ files: { fileDescriptorProtos } } as unknown as PackageDefinition).addToServer({
    addService(definition, { ServerReflectionInfo: answer }: UntypedServiceImplementation) {
      const ServerReflectionInfo = (call: Reflection): void => {
        (answer as (call: unknown) => void)(paced(call, service, replies));
      };
      server.addService(definition, { ServerReflectionInfo });
    },
  });
}

type Reflection = ServerDuplexStream<unknown, unknown>;

/** The library answers every request at once, read or not. Through this view of the call, it answers one at a time. */
function paced(call: Reflection, service: Service, replies: Replies): Pick<Reflection, 'on'> & object {
  let written: Promise<unknown> = Promise.resolve();
  const view = {
    on: call.on.bind(call),
    end: () => written.then(() => call.end()),
    write(reply: unknown): void {
      call.pause();
      written = replies.write(call, reply, REFLECTION_REPLY_IDS).then(
        () => call.resume(),
        (error) => call.emit('error', statusOf(service, error, call)),
      );
    },
  };
  return view;
}
