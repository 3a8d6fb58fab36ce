import { Module, type DynamicModule } from '@nestjs/common';
import { CONSOLE_MANIFEST, ConsoleController, type ConsoleManifest } from '../interfaces/http/console.controller.js';

/** Loaded even without an ADMIN_TOKEN, so that the page can say what to set. */
@Module({ controllers: [ConsoleController] })
export class ConsoleModule {
  static on(manifest: ConsoleManifest): DynamicModule {
    return { module: ConsoleModule, providers: [{ provide: CONSOLE_MANIFEST, useValue: manifest }] };
  }
}
