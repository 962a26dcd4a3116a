package io.trunkline.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The driver's end of a {@link Member}. */
@SuppressWarnings("FutureReturnValueIgnored")
final class MemberProcess {
    private static final long PATIENCE_SECONDS = 600;

    private final Process process;
    private final Path log;

    MemberProcess(List<String> command, Path log) throws IOException {
        this.log = log;
        process = new ProcessBuilder(command)
                .redirectError(Redirect.to(log.toFile()))
                .start();
    }

    long ask(Command command, long... numbers) throws IOException {
        var line = new StringBuilder(command.name());
        for (long number : numbers) {
            line.append(' ').append(number);
        }
        var answered = new CompletableFuture<Boolean>();
        answered.orTimeout(PATIENCE_SECONDS, TimeUnit.SECONDS)
                .exceptionally(late -> process.destroyForcibly().isAlive());
        try {
            process.outputWriter(UTF_8).append(line).append('\n').flush();
            String answer;
            do {
                answer = process.inputReader(UTF_8).readLine();
                if (answer == null) {
                    throw new EOFException();
                }
            } while (!answer.startsWith(Member.ANSWER));
            return Long.parseLong(answer.substring(Member.ANSWER.length()));
        } catch (IOException e) {
            throw new IOException("a member gave no answer to " + line + "; see " + log, e);
        } finally {
            answered.complete(true);
        }
    }

    Duration cpuTime() {
        return process.info().totalCpuDuration().orElse(Duration.ZERO);
    }

    void freeze() throws IOException, InterruptedException {
        Network.run(List.of("sh", "-c", "kill -STOP " + process.pid()));
    }

    /** A profiled member is let exit, so that it writes its recording. */
    void end(boolean gently) {
        if (gently) {
            process.destroy();
            process.onExit().completeOnTimeout(process, 10, TimeUnit.SECONDS).join();
        }
        process.destroyForcibly().onExit().join();
    }
}
