# Rake takes this as its Rakefile. It loads the user's, walks the goals as rake would, and writes the jobs as JSON.
require_relative "loading"
require_relative "actions"
require_relative "recipes"

module Farflow
  class Refusal < StandardError; end

  def self.relative(name) = Pathname(File.absolute_path(name)).relative_path_from(HERE).to_s
  def self.path(name) = name.start_with?("/") && !name.start_with?("#{HERE}/") ? name : relative(name)

  # What a task gives those that depend on it.
  Supply = Struct.new(:files, :waits, :directories) do
    def self.of(parts) = new(*members.map { |member| parts.flat_map(&member).uniq })
  end

  # Pwrake lets `desc` stand before a rule; rake alone would give it to the next task.
  module RuleDescriptions
    def rule_descriptions = @rule_descriptions ||= {}

    def create_rule(*, &block)
      rule_descriptions[block] = last_description
      self.last_description = nil
      super
    end
  end

  class Listing
    MAX_SCRIPT_BYTES = 500_000_000

    def initialize(rakefile, footprint)
      @rakefile = File.expand_path(rakefile)
      @recipes = Recipes.new(rakefile, footprint)
      @rake = Rake.application
      @supplies = {}
      @jobs = []
      @producers = {}
      @satisfied = []
      @directories = []
      @warnings = {}
      @script_bytes = 0
    end

    def to_h
      done = []
      @rake.top_level_tasks.each do |goal|
        name, values = @rake.parse_task_string(goal)
        task = @rake[name]
        done << visit(task, Rake::TaskArguments.new(task.arg_names, values), Rake::InvocationChain::EMPTY, [done], Supply.of(done).waits)
      end
      raise Refusal, "no task that #{@rake.top_level_tasks.join(", ")} needs has an action; name another target" if @jobs.empty?
      check_loading
      goals = Supply.of(done)
      { jobs: @jobs, results: goals.files.select(&@producers) + goals.waits, satisfied: @satisfied,
        directories: @directories.uniq, warnings: warnings }
    end

    private

    # `earlier` holds what rake would have finished by now, at each level, and `waits` the plain tasks among that.
    def visit(task, arguments, chain, earlier, waits)
      chain = Rake::InvocationChain.append(task, chain)
      @supplies[task.name] ||= begin
        @rake.enhance_with_matching_rule(task.name) if task.actions.empty?
        ordered = !task.is_a?(Rake::MultiTask)
        parts = []
        task.prerequisite_tasks.each do |prerequisite|
          parts << visit(prerequisite, arguments.new_scope(prerequisite.arg_names), chain, ordered ? [*earlier, parts] : earlier, waits)
          waits |= parts.last.waits if ordered
        end
        supply(task, arguments, Supply.of(parts), earlier, waits)
      end
    end

    def supply(task, arguments, below, earlier, waits)
      blocks = task.actions.reject { |block| block.source_location&.first&.end_with?("rake/dsl_definition.rb") }
      if blocks.empty?
        own = task.is_a?(Rake::FileCreationTask) ? [[], [], [Farflow.path(task.name)]] : [existing(task, below), [], []]
        Supply.of([Supply.new(*own), below])
      elsif task.is_a?(Rake::FileTask)
        directory = task.is_a?(Rake::FileCreationTask) || task.name.end_with?("/") || File.directory?(task.name)
        output = Farflow.path(task.name) + (directory ? "/" : "")
        @producers[output] = add_job(task, blocks, arguments, Supply.new(below.files, below.waits | waits, below.directories), [output])
        @satisfied << @producers[output][:id] if File.exist?(task.name) && below.files.empty? && only_directories?(task)
        Supply.new([output], [], [])
      else
        note(task, "what a plain task writes is not kept, so use `file` for that")
        add_job(task, blocks, arguments, Supply.of([below, *earlier.flatten(1)]), [])
        Supply.new(below.files, [task.name], below.directories)
      end
    end

    # A directory never makes a file out of date.
    def only_directories?(task) = task.prerequisite_tasks.all?(Rake::FileCreationTask)

    def same_stem?(*paths)
      paths.map { |path| File.basename(path) }.permutation.any? do |one, other|
        one.match?(/\A#{Regexp.escape(File.basename(other, ".*"))}(?:[._-]|\z)/)
      end
    end

    # `file "a.idx" => "a.dat"`, with no action, says that making a.dat also writes a.idx. "all" => "a.dat" is an alias.
    def existing(task, below)
      return [] unless task.is_a?(Rake::FileTask)
      path = Farflow.path(task.name)
      made = below.files.select(&@producers)
      maker = task.prerequisites.size == 1 && @producers[made.first]
      if maker && same_stem?(path, made.first)
        maker[:outputs] << path
        @producers[path] = maker
      elsif made.any?
        unless File.exist?(path)
          note(task, "a file with no action, and another stem than its prerequisite, is only a name for that") if maker && !File.extname(path).empty?
          return []
        end
        note(task, "a file that exists and has no action is taken as a source, not as written by its prerequisite")
      end
      [path]
    end

    def add_job(task, blocks, arguments, needs, outputs)
      directories = needs.directories + (task.is_a?(Rake::FileCreationTask) ? outputs : [])
      @directories.concat(needs.directories)
      script, helpers = @recipes.for(task, blocks, arguments, directories)
      if (@script_bytes += script.bytesize) > MAX_SCRIPT_BYTES
        raise Refusal, "the tasks' actions and the values that they use pass 500 MB; let each action use only its own task's names"
      end
      file, line = blocks.first.source_location
      place = "#{File.basename(file.to_s)}:#{line}"
      kind = outputs.empty? ? task.name : @recipes.pattern_of(task)&.then { |pattern| "rule #{pattern}" } || place
      @jobs << { id: outputs.first&.chomp("/") || task.name, kind: kind, script: script, inputs: needs.files,
                 helpers: helpers - needs.files, outputs: outputs, after: needs.waits,
                 settings: settings(task, blocks), line: file == @rakefile ? line : 0 }
      @jobs.last
    end

    def settings(task, blocks)
      description = [task.full_comment, @rake.rule_descriptions[blocks.first]].join(" ")
      note(task, "Pwrake's exclusive, allow, deny, order and steal are not applied") if description.match?(/\b(exclusive|allow|deny|order|steal)[=:]/)
      cores = description[/\bncore[=:]\s*(\S+)/, 1]
      return { cores: cores } if cores&.match?(/\A[1-9]\d*\z/)
      note(task, "an ncore that is not a positive whole number counts as 1") if cores
      {}
    end

    def check_loading
      made = @recipes.helpers.find(&@producers)
      raise Refusal, "loading reads #{made}, which a task makes, so the tasks are not known beforehand; make it while loading, or in a run of its own" if made
      commands = Loading.answers.keys.grep(/\A(system|`) /).map { |question| Farflow.local(question).split(" ", 3).last }
      commands.each { |command| note(command, "commands that loading runs are run here, and not again on the nodes") }
    end

    def note(subject, text) = (@warnings[text] ||= []) << subject.to_s

    def warnings
      @warnings.map { |text, names| "#{text}: '#{names.first}'#{" and #{names.size - 1} more" if names.size > 1}" }
    end
  end

  def self.list(rakefile)
    Rake::TaskManager.record_task_metadata = true
    # An error's backtrace shows the user's lines, and none of ours.
    Rake.application.options.suppress_backtrace_pattern = Regexp.union(Rake::Backtrace::SUPPRESS_PATTERN, File.dirname(__FILE__))
    Rake.application.singleton_class.prepend(RuleDescriptions)
    footprint = Footprint.new
    footprint.watch { Loading.load(rakefile) }
    footprint.mixed_in # before our own libraries add theirs
    %w[json pathname ripper].each { |library| require library }
    raise Refusal, "loading leaves the folder with Dir.chdir, which cannot be carried over; put #{Dir.pwd} into the tasks' paths" if Dir.pwd != HERE
    Listing.new(rakefile, footprint).to_h
  rescue Refusal => e
    { refusal: e.message }
  end
end

farflow_reply = ENV.delete("FARFLOW_REPLY")
Farflow.list(ENV.delete("FARFLOW_FILE")).then { |listing| File.write(farflow_reply, JSON.generate(listing)) }
exit
