/** The XML reader and the property expansion that stack files and descriptors share. */
@NullMarked
package io.trunkline.base.spi.xml;

import org.jspecify.annotations.NullMarked;
