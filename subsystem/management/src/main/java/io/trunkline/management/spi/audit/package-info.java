/** The management accounts, who is calling, and the audit log of their changes. */
@NullMarked
package io.trunkline.management.spi.audit;

import org.jspecify.annotations.NullMarked;
