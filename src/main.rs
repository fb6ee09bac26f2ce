fn main() -> std::process::ExitCode {
    warpdeck::cli::main()
}
