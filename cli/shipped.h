/* The examples and ready studies that are installed with twinq. */
#ifndef TQ_CLI_SHIPPED_H
#define TQ_CLI_SHIPPED_H

/* Lets the manual's commands run in any folder. An operand, or a site file after -c, that names a
 * file in examples/ or experiments/studies/ becomes the path of the installed copy, unless the
 * current folder has such a folder itself. The new texts last as long as the program. */
void tq_find_shipped_files(int argc, char **argv);

#endif
