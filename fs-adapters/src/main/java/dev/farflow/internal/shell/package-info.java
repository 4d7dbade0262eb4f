/** What every module that writes or starts shell commands needs: quoting, the user's environment, the host's name. */
@NullMarked
package dev.farflow.internal.shell;

import org.jspecify.annotations.NullMarked;
