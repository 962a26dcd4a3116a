/**
 * Annotations for a management interface. A node reads them from every MBean that a descriptor deploys.
 *
 * <p>Compile with {@code -parameters}. Otherwise consoles show no parameter names, and the audit log hides every text
 * argument. A dynamic MBean declares each operation's impact, and the descriptor field {@code secret}, itself.
 */
@NullMarked
package io.trunkline.mux.jmx;

import org.jspecify.annotations.NullMarked;
