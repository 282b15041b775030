import { type Command, Option } from 'commander';
import {
  CONFIG_FORMATS,
  type ConfigFormat,
  SECTIONS,
  type SectionName,
} from '../../shared/client-config/settings.ts';

export interface ConfigFlags {
  target?: string;
  config?: string;
  configFormat?: ConfigFormat;
  section?: SectionName;
}

export function addConfigFlags(command: Command, takes: string): void {
  command
    .optionsGroup("Your client's own configuration:")
    .option('--config <file>', `take ${takes} from a Java, kcat or DataHub file`)
    .addOption(
      new Option('--config-format <format>', 'whose rules to read it by (default: by its keys)').choices(
        CONFIG_FORMATS,
      ),
    )
    .addOption(new Option('--section <name>', 'which part of a recipe to read').choices(SECTIONS))
    .optionsGroup('Options:');
}
