package io.trunkline.kernel.spi;

import org.jspecify.annotations.Nullable;

/**
 * A deployment at one moment.
 *
 * @param name the file's name in the deployments directory
 * @param state where it stands
 * @param problem why it does not run, or why its replacement was refused; empty when all is well
 * @param cause what an MBean threw, if that is the problem
 */
public record DeploymentStatus(
        String name,
        DeploymentState state,
        String problem,
        @Nullable Throwable cause) {}
