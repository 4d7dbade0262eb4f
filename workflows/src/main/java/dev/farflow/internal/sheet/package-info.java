/**
 * Sample sheets: CSV and TSV as spreadsheets save them.
 *
 * <p>{@code Layout} finds the delimiter and the header in the first rows, {@code Records} parses the text, and
 * {@code SheetReader} checks each row against the header. Whatever could be read in two ways is refused.
 */
@NullMarked
package dev.farflow.internal.sheet;

import org.jspecify.annotations.NullMarked;
