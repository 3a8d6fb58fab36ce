// npm runs this after a pack, for which prepare.js wrote the file.
import { removeShrinkwrap } from './shrinkwrap.js';

removeShrinkwrap();
